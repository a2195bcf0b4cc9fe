#include "harness/support/coprocess.hpp"

#include <csignal>

#include <reproc++/reproc.hpp>

#include "harness/support/error.hpp"

namespace intrincheck {
namespace {

std::size_t moved(std::pair<std::size_t, std::error_code> outcome) {
  if (outcome.second) throw UserError("a helper process has ended: " + outcome.second.message());
  return outcome.first;
}

}  // namespace

struct Coprocess::Process : reproc::process {};

Coprocess::Coprocess(const Command& command) : process_(std::make_unique<Process>()) {
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  reproc::options options;
  options.stop = {{reproc::stop::kill, reproc::infinite}, {}, {}};
  if (const std::error_code error = process_->start(command, options))
    throw UserError("cannot run " + command.front() + ": " + error.message());
}

Coprocess::~Coprocess() = default;

void Coprocess::send(std::span<const std::byte> bytes) {
  while (!bytes.empty())
    bytes = bytes.subspan(
        moved(process_->write(reinterpret_cast<const std::uint8_t*>(bytes.data()), bytes.size())));
}

void Coprocess::receive(std::span<std::byte> bytes) {
  while (!bytes.empty())
    bytes = bytes.subspan(moved(
        process_->read(reproc::stream::out, reinterpret_cast<std::uint8_t*>(bytes.data()), bytes.size())));
}

}  // namespace intrincheck
