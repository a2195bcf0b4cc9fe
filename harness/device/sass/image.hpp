// A cubin as the driver would load it: its code, its variables and its constant banks.
#pragma once

#include <deque>

#include "harness/device/machine/code.hpp"
#include "harness/toolchain/cubin.hpp"

namespace intrincheck::sass {

class Image {
 public:
  explicit Image(std::string cubin);
  Image(const Image&) = delete;
  Image& operator=(const Image&) = delete;

  Arch arch() const { return cubin_.arch(); }
  std::vector<std::string_view> kernels() const;
  /// With the addresses of variables filled in.
  std::vector<InstructionWord> code_of(std::string_view kernel) const;

  /// All of a kernel but its code. Throws CannotRun for a layout that is not known.
  machine::Kernel frame_of(const std::string& kernel);

 private:
  std::optional<Bits> address_of(const Cubin::Relocation& relocation) const;
  void add_first_bank(machine::Kernel& kernel, const std::string& name);

  std::string bytes_;
  Cubin cubin_;
  std::size_t stack_size_ = 0;
  std::optional<Bits> table_;
  /// The bank that holds the addresses of variables.
  std::string addresses_;
  std::deque<std::string> first_banks_;
};

}  // namespace intrincheck::sass
