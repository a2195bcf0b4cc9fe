// The formulas of a translator, each made once.
#pragma once

#include <functional>
#include <mutex>
#include <unordered_map>

#include "reference/formula.hpp"

namespace intrincheck::machine {

/// Any thread may call it.
class Formulas {
 public:
  /// `make` gives the outputs, if no formula has this name yet.
  const Formula* named(const std::string& name, const std::function<Terms()>& make) {
    const std::scoped_lock lock(mutex_);
    const auto found = made_.find(name);
    return &(found != made_.end() ? found : made_.emplace(name, Formula(make())).first)->second;
  }

 private:
  std::mutex mutex_;
  std::unordered_map<std::string, Formula> made_;
};

}  // namespace intrincheck::machine
