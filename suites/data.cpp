#include "suites/data.hpp"

namespace intrincheck::suites {

std::string_view known_issues() {
  return
#include "known-issues.toml.inc"
      ;
}

std::string_view ledger() {
  return
#include "ledger.txt.inc"
      ;
}

}  // namespace intrincheck::suites
