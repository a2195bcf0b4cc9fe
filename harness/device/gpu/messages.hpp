// What a GPU's worker process is asked, and answers. Both sides are of one build, so they copy plain memory.
#pragma once

#include <array>
#include <cstdint>

#include "harness/kernel/kernel.hpp"

namespace intrincheck::gpu {

/// A part of the memory that the two processes share.
struct Region {
  std::size_t offset = 0;
  std::size_t bytes = 0;
};

/// The buffer holds the input words, and gets the output words after them.
struct LaunchRequest {
  InputMode mode = InputMode::loads;
  std::size_t cases = 0;
  std::size_t input_words = 0;
  /// For each case.
  std::size_t output_words = 0;
  std::size_t parameter_count = 0;
  std::array<std::uint16_t, Program::max_inputs> parameters{};
};

/// The buffer gets a column of words for each digest, and after them the results, if they are wanted.
struct SweepRequest {
  std::uint32_t first_block = 0;
  std::uint32_t blocks = 0;
  std::uint32_t block_size = 0;
  std::size_t digests = 0;
  bool wants_results = false;
  /// The structured inputs, and a number that changes whenever they do. Empty for an exhaustive sweep.
  Region inputs;
  std::size_t input_bytes = 0;
  std::uint64_t inputs_number = 0;
};

struct Request {
  /// To load a module, the buffer holds its image. An unload gets no reply.
  enum class Kind : std::uint8_t { open, load, unload, launch, sweep };

  Kind kind = Kind::open;
  std::uint64_t module = 0;
  std::size_t position = 0;
  Region buffer;
  LaunchRequest launch;
  SweepRequest sweep;
};

struct Description {
  int gpu_count = 0;
  std::array<char, 256> name{};
  int major = 0;
  int minor = 0;
  int cuda = 0;
  int has_watchdog = 0;
};

/// The first reply comes unasked, and has the description.
struct Reply {
  enum class Status : std::uint8_t {
    done,
    failed,  ///< The module or the kernel is at fault.
    broken,  ///< The machine is.
  };

  Status status = Status::done;
  /// The driver serves no more calls of this process.
  bool is_last = false;
  std::array<char, 1280> message{};
  Description description;
};

}  // namespace intrincheck::gpu
