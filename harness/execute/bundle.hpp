// Compiled kernels in a folder, to be run on another machine. docs/compilers.md gives the format.
#pragma once

#include <mutex>

#include "harness/execute/plan.hpp"

namespace intrincheck {

class BundleWriter {
 public:
  /// Throws UserError if the folder holds anything but an earlier bundle.
  explicit BundleWriter(fs::path directory);

  /// Any thread may call it.
  void add(std::size_t number, const Batch& batch, const Compiled& compiled);
  /// Writes the manifest, which makes the folder a bundle.
  void finish(const Plan& plan);

 private:
  struct StoredUnit {
    std::vector<const Job*> jobs;
    CompileRequest request;
    std::string name;
    std::string ptx_hash;
    std::string cubin_hash;
  };

  fs::path directory_;
  std::mutex mutex_;
  std::map<std::string, StoredUnit> units_;
  std::map<const Job*, Rejection> rejections_;
};

/// A plan with the bundle's jobs that `wanted` accepts. Throws UserError if the bundle is damaged or not one.
Plan read_bundle(const fs::path& directory, const Catalog& catalog,
                 const std::function<bool(const Kernel&, Target)>& wanted);

}  // namespace intrincheck
