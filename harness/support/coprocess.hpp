// A program that answers messages on a socket, which is its standard input.
#pragma once

#include <chrono>
#include <memory>
#include <span>

#include "harness/support/process.hpp"

namespace intrincheck {

class Coprocess {
 public:
  enum class Receipt : std::uint8_t { received, ended, timed_out };

  /// The open file becomes its standard output. Throws UserError.
  Coprocess(const Command& command, int output_file);
  ~Coprocess();
  Coprocess(const Coprocess&) = delete;
  Coprocess& operator=(const Coprocess&) = delete;

  /// One thread may send while another receives. A message to a program that has ended is dropped.
  void send(std::span<const std::byte> message) const;
  Receipt receive(std::span<std::byte> message, std::chrono::milliseconds limit) const;
  /// Kills it unless it ends in time, and waits for it.
  Finished stop(std::chrono::milliseconds grace);

 private:
  struct Process;
  std::unique_ptr<Process> process_;
  int socket_ = -1;
};

}  // namespace intrincheck
