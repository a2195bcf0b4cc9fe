#include "harness/support/coprocess.hpp"

#include <array>

#include <poll.h>
#include <reproc++/reproc.hpp>
#include <sys/socket.h>
#include <unistd.h>

#include "harness/support/error.hpp"

namespace intrincheck {

struct Coprocess::Process : reproc::process {};

Coprocess::Coprocess(const Command& command, int output_file) : process_(std::make_unique<Process>()) {
  std::array<int, 2> ends{};
  std::error_code error;
  if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
    error = {errno, std::generic_category()};
  } else {
    reproc::options options;
    options.redirect.in.handle = ends[1];
    options.redirect.out.handle = output_file;
    // A process that a broken driver holds cannot be killed.
    options.stop = {{reproc::stop::kill, std::chrono::seconds(30)}, {}, {}};
    error = process_->start(command, options);
    close(ends[1]);
    if (error) close(ends[0]);
  }
  if (error) throw UserError("cannot run " + command.front() + ": " + error.message());
  socket_ = ends[0];
}

Coprocess::~Coprocess() { close(socket_); }

void Coprocess::send(std::span<const std::byte> message) const {
  while (::send(socket_, message.data(), message.size(), MSG_NOSIGNAL) < 0 && errno == EINTR) {
  }
}

Coprocess::Receipt Coprocess::receive(std::span<std::byte> message, std::chrono::milliseconds limit) const {
  pollfd wanted{socket_, POLLIN, 0};
  for (;;) {
    const int ready = poll(&wanted, 1, static_cast<int>(limit.count()));
    if (ready == 0) return Receipt::timed_out;
    const ssize_t size = ready < 0 ? -1 : recv(socket_, message.data(), message.size(), 0);
    if (size == std::ssize(message)) return Receipt::received;
    // A program that ends with messages unread resets the socket, but its last answer is still to be had.
    if (size >= 0 || (errno != EINTR && errno != ECONNRESET)) return Receipt::ended;
  }
}

Finished Coprocess::stop(std::chrono::milliseconds grace) {
  const auto [status, error] = process_->wait(std::chrono::duration_cast<reproc::milliseconds>(grace));
  if (!error) return {.status = status};
  process_->stop({{reproc::stop::kill, std::chrono::seconds(30)}, {}, {}});
  return {.timed_out = true};
}

}  // namespace intrincheck
