#include "suites/data.hpp"

namespace intrincheck::suites {

std::array<std::string_view, 2> known_issues() {
  return {
#include "cuda.toml.inc"
      ,
#include "llvm.toml.inc"
  };
}

std::string_view ledger() {
  return
#include "ledger.txt.inc"
      ;
}

}  // namespace intrincheck::suites
