#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace intrincheck {

/// How a kernel runs.
enum class Execution : std::uint8_t {
  none,
  recorded,  ///< Elsewhere.
  model,     ///< Its PTX, on the CPU.
  sass,      ///< Its machine code, on the CPU.
  native,    ///< Its machine code, on a GPU.
  jit,       ///< On a GPU, as the driver compiles its PTX.
};

std::string_view name_of(Execution execution);
std::optional<Execution> parse_execution(std::string_view name);

constexpr bool is_on_gpu(Execution execution) {
  return execution == Execution::native || execution == Execution::jit;
}
/// Whether the toolchain's own machine code runs, and not its PTX.
constexpr bool runs_cubin(Execution execution) {
  return execution == Execution::sass || execution == Execution::native;
}

}  // namespace intrincheck
