// What a relay and its helper process say to each other. Both are of one build, so they copy plain memory.
#pragma once

#include <cstdint>

#include "harness/op/surroundings.hpp"

namespace intrincheck::relay {

/// The numbers of the modules to unload follow it, then the PTX, the cubin and the inputs.
struct Request {
  std::uint64_t module = 0;
  std::size_t unloads = 0;
  /// Both are 0 for a module that the helper has.
  std::size_t ptx_bytes = 0;
  std::size_t cubin_bytes = 0;
  std::size_t position = 0;
  Feed feed = Feed::loads;
  std::size_t cases = 0;
  std::size_t inputs = 0;
  std::size_t outputs = 0;
};

/// The outputs follow it, and then the message.
struct Reply {
  enum class Status : std::uint8_t { ran, faulted, broken };

  Status status = Status::ran;
  bool is_lost = false;
  std::size_t outputs = 0;
  std::size_t message_bytes = 0;
};

}  // namespace intrincheck::relay
