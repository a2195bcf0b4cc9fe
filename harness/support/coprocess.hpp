// A program that answers requests on its standard streams.
#pragma once

#include <memory>
#include <span>

#include "harness/support/process.hpp"

namespace intrincheck {

class Coprocess {
 public:
  /// Throws UserError, as the other calls do once the program has ended.
  explicit Coprocess(const Command& command);
  /// Kills it.
  ~Coprocess();
  Coprocess(const Coprocess&) = delete;
  Coprocess& operator=(const Coprocess&) = delete;

  void send(std::span<const std::byte> bytes);
  void receive(std::span<std::byte> bytes);

 private:
  struct Process;
  std::unique_ptr<Process> process_;
};

}  // namespace intrincheck
