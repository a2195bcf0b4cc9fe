// The quick tier's inputs.
#pragma once

#include <map>
#include <mutex>

#include "harness/device/device.hpp"

namespace intrincheck {

/// The quick cases of each spec, made once. Any thread may call it.
class QuickInputs {
 public:
  explicit QuickInputs(Seed seed) : seed_(seed) {}

  Rows get(const Kernel& kernel);

 private:
  struct Entry {
    std::once_flag made;
    Columns columns;
  };

  Seed seed_;
  std::mutex mutex_;
  std::map<std::tuple<InputSpec, std::size_t, std::vector<Type>>, Entry> entries_;
};

}  // namespace intrincheck
