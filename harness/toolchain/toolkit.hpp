// A CUDA Toolkit, as NVIDIA's installers, conda, pip or a Linux distribution lay it out.
#pragma once

#include <vector>

#include "harness/support/files.hpp"

namespace intrincheck {

class Toolkit {
 public:
  /// The toolkit that a user chose by an option or a variable. Throws UserError if the folder holds none.
  static Toolkit named(const std::string& root, std::string_view chosen_by);
  /// The toolkit that a program or a library is part of.
  static std::optional<Toolkit> holding(const fs::path& file);
  /// That of $CUDA_HOME or $CUDA_PATH, which must be one. Without them: that of nvcc on the PATH, the one
  /// built with, or /usr/local/cuda.
  static std::optional<Toolkit> standard();

  /// What `named` finds it by.
  const fs::path& root() const { return root_; }

  std::optional<fs::path> program(const std::string& name) const;
  std::optional<fs::path> nvrtc() const;
  std::optional<fs::path> libdevice() const;
  /// The folder of cuda_fp16.h first. Empty if there is none.
  std::vector<fs::path> include_directories() const;
  /// The same, but throws UserError in place of returning none.
  std::vector<fs::path> required_include_directories() const;

 private:
  static std::optional<Toolkit> at(const fs::path& root);
  std::optional<fs::path> find(std::initializer_list<const char*> names) const;

  fs::path root_;
  /// The folders that hold its bin, lib and include folders.
  std::vector<fs::path> parts_;
};

}  // namespace intrincheck
