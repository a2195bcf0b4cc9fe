#pragma once

#include <stdexcept>

namespace intrincheck {

/// Bad usage, input or environment. The message is one line that names the cause; the exit status is 2.
class UserError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

}  // namespace intrincheck
