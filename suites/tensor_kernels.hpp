// The code that puts dot products through the tensor cores.
//
// A case is one element of a matrix product: a row of A, a column of B and an element of C. The threads that
// work together lay their cases out on a tile in shared memory, a few at a time, at places that vary by warp.
#pragma once

#include "harness/op/form.hpp"
#include "reference/ops/tensor.hpp"

namespace intrincheck::suites {

struct Tile {
  int m = 0;
  int n = 0;
  int k = 0;
  DotTypes types;
};

/// What every tensor op's code needs before its kernel.
extern const char* const tile_declarations;

/// Each is the code of an op.
std::string mma_code(const Form& form, const Tile& tile);
std::string wgmma_code(const Form& form, const Tile& tile);
std::string wmma_code(const Form& form, const Tile& tile);

}  // namespace intrincheck::suites
