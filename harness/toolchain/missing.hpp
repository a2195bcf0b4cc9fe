// Which numeric intrinsics of a CUDA Toolkit have no test.
#pragma once

#include "harness/op/catalog.hpp"
#include "harness/support/files.hpp"

namespace intrincheck {

struct Intrinsic {
  std::string name;
  std::string header;
};

/// Looks in every header for the functions that the Math API documents, and for atomic and warp arithmetic.
/// Throws UserError if it finds none at all, since the headers are then not what it takes them for.
std::vector<Intrinsic> untested_intrinsics(std::span<const fs::path> include_directories,
                                           const Catalog& catalog);

}  // namespace intrincheck
