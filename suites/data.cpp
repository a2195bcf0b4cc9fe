#include "suites/data.hpp"

namespace intrincheck::suites {

std::array<std::string_view, 3> known_issues() {
  return {
#include "cuda.toml.inc"
      ,
#include "chains.toml.inc"
      ,
#include "llvm.toml.inc"
  };
}

std::array<std::string_view, 2> ledgers() {
  return {
#include "ledger.txt.inc"
      ,
#include "ledger-observed.txt.inc"
  };
}

std::string_view confirmed_forms() {
  return
#include "confirmed-forms.txt.inc"
      ;
}

}  // namespace intrincheck::suites
