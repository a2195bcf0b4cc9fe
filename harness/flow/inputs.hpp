#pragma once

#include <map>
#include <mutex>

#include "generators/cases.hpp"

namespace intrincheck {

/// The quick cases of each spec, made once. Any thread may call it.
class QuickInputs {
 public:
  explicit QuickInputs(Seed seed) : seed_(seed) {}

  Rows get(const InputSpec& spec) {
    std::unique_lock lock(mutex_);
    Entry& entry = entries_[spec];
    lock.unlock();
    std::call_once(entry.made, [&] { entry.columns = quick_cases(spec, seed_); });
    // A program of constants has no inputs, and runs on one block of threads.
    return entry.columns.empty() ? Rows{.count = 256} : rows_of(entry.columns);
  }

 private:
  struct Entry {
    std::once_flag made;
    Columns columns;
  };

  Seed seed_;
  std::mutex mutex_;
  std::map<InputSpec, Entry> entries_;
};

}  // namespace intrincheck
