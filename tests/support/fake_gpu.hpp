// An sm_90 that never looks at the compiled code: it gives the reference's results, except where told to err.
#pragma once

#include <functional>

#include "harness/device/device.hpp"

namespace intrincheck::test {

struct Flaw {
  /// Changes the first result word, given the inputs.
  std::function<Term(const Terms& inputs, const Term& result)> in_results;
  /// Adds one to the digest of this block, whatever its results.
  std::optional<std::uint32_t> in_digest;
  /// What it computes in place of any program, as it must for a bounded op.
  std::optional<Kernel> computes;
};

std::unique_ptr<Device> fake_gpu(Flaw flaw = {});

}  // namespace intrincheck::test
