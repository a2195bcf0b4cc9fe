// A library opened at run time, so that the program starts on a machine without it.
#pragma once

#include <string>

#include <dlfcn.h>

#include "harness/support/error.hpp"

namespace intrincheck {

/// Stays loaded until the program ends.
class SharedLibrary {
 public:
  explicit SharedLibrary(const std::string& name) : name_(name), handle_(dlopen(name.c_str(), RTLD_NOW)) {
    if (handle_ == nullptr) problem_ = dlerror();
  }

  bool is_open() const { return handle_ != nullptr; }
  /// Why it is not open.
  const std::string& problem() const { return problem_; }

  template <class Function>
  Function* function(const char* symbol) const {
    void* const address = dlsym(handle_, symbol);
    if (address == nullptr) throw UserError(name_ + " is too old or damaged: it has no " + symbol);
    return reinterpret_cast<Function*>(address);
  }

 private:
  std::string name_;
  void* handle_;
  std::string problem_;
};

}  // namespace intrincheck

// Two steps, because cuda.h renames some functions with macros.
#define INTRINCHECK_QUOTE(symbol) #symbol
#define INTRINCHECK_FUNCTION(library, symbol) (library).function<decltype(symbol)>(INTRINCHECK_QUOTE(symbol))
