// intrincheck-worker GPU makes the driver's calls for intrincheck. Its standard input is a socket for the
// messages, and its standard output is the memory that the two share.
#include <cstdio>
#include <thread>

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "harness/device/gpu/context.hpp"
#include "harness/support/text.hpp"

namespace intrincheck::gpu {
namespace {

void send(const Reply& reply) { ::send(STDIN_FILENO, &reply, sizeof reply, MSG_NOSIGNAL); }

Reply reply_with(Reply::Status status, std::string_view message) {
  Reply reply{status};
  message.copy(reply.message.data(), reply.message.size() - 1);
  return reply;
}

/// A kernel that hangs must not outlast intrincheck.
void end_with_the_socket() {
  std::thread([] {
    pollfd closed{STDIN_FILENO, POLLRDHUP, 0};
    while (poll(&closed, 1, -1) <= 0) {
    }
    std::_Exit(0);
  }).detach();
}

void serve(int ordinal) {
  // What the driver or a kernel prints must not land in the shared memory.
  const int shared_file = dup(STDOUT_FILENO);
  dup2(STDERR_FILENO, STDOUT_FILENO);
  end_with_the_socket();
  send({.description = describe(ordinal)});
  std::optional<Context> context;
  for (Request request; recv(STDIN_FILENO, &request, sizeof request, 0) == sizeof request;) {
    Reply reply;
    try {
      if (request.kind == Request::Kind::open)
        context.emplace(ordinal, shared_file);
      else
        context.value().serve(request);
    } catch (const Failure& failure) {
      reply = reply_with(Reply::Status::failed, failure.what());
      reply.is_last = !context->is_usable();
    }
    if (request.kind != Request::Kind::unload) send(reply);
    if (reply.is_last) return;
  }
}

}  // namespace
}  // namespace intrincheck::gpu

int main(int argc, char** argv) {
  using namespace intrincheck;
  const std::optional<int> ordinal = argc == 2 ? parse_number<int>(argv[1]) : std::nullopt;
  if (!ordinal) {
    static_cast<void>(std::fputs("intrincheck-worker: only intrincheck starts this program\n", stderr));
    return 2;
  }
  try {
    gpu::serve(*ordinal);
  } catch (const std::exception& error) {
    gpu::send(gpu::reply_with(gpu::Reply::Status::broken, error.what()));
  }
  // The driver's orderly shutdown would take longer than a sweep.
  std::_Exit(0);
}
