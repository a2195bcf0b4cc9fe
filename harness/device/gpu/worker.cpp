#include "harness/device/gpu/worker.hpp"

#include <csignal>

#include <fmt/format.h>

#include "harness/support/error.hpp"

namespace intrincheck::gpu {
namespace {

/// A driver without persistence mode first wakes every GPU of the machine.
constexpr std::chrono::seconds start_limit{300};

}  // namespace

Worker::Worker(int ordinal, const SharedMemory& memory)
    : process_({program_directory() / "intrincheck-worker", std::to_string(ordinal)}, memory.file()),
      description_(required_reply("start").description) {}

Reply Worker::required_reply(std::string_view action) {
  const Answer answer = receive(start_limit);
  if (const auto* const reply = std::get_if<Reply>(&answer)) return *reply;
  throw UserError(fmt::format("the NVIDIA driver could not {}: it {}", action,
                              std::holds_alternative<TimedOut>(answer) ? "hung" : "crashed"));
}

void Worker::open() {
  is_opening_ = true;
  tell({.kind = Request::Kind::open});
}

void Worker::tell(const Request& request) {
  const std::scoped_lock lock(send_mutex_);
  process_.send(std::as_bytes(std::span(&request, 1)));
}

bool Worker::has_ended() const {
  const std::scoped_lock lock(mutex_);
  return has_ended_;
}

Answer Worker::receive(std::chrono::seconds limit) {
  Reply reply;
  const Coprocess::Receipt receipt = process_.receive(std::as_writable_bytes(std::span(&reply, 1)), limit);
  const bool has_reply = receipt == Coprocess::Receipt::received;
  if (has_reply && reply.status != Reply::Status::broken && !reply.is_last) return reply;
  // In exclusive mode the next worker gets a context only once this one is gone.
  const Finished finished =
      process_.stop(std::chrono::seconds(receipt == Coprocess::Receipt::ended ? 30 : 0));
  if (has_reply && reply.status == Reply::Status::broken) throw UserError(reply.message.data());
  if (has_reply) return reply;
  if (receipt == Coprocess::Receipt::timed_out) return TimedOut{};
  const int signal = finished.signal().value_or(0);
  if (signal == SIGKILL || signal == SIGTERM || signal == SIGINT)
    throw UserError("the GPU's worker process was killed, perhaps for want of memory");
  return Crashed{signal};
}

Answer Worker::ask(const Request& request, std::chrono::seconds limit) {
  std::unique_lock sending(send_mutex_);
  const std::uint64_t ticket = sent_++;
  process_.send(std::as_bytes(std::span(&request, 1)));
  sending.unlock();

  std::unique_lock lock(mutex_);
  turn_.wait(lock, [&] { return answered_ == ticket || has_ended_; });
  if (has_ended_) return Unanswered{};
  lock.unlock();
  const auto pass_turn = [&](bool ends) {
    lock.lock();
    ++answered_;
    has_ended_ = ends;
    turn_.notify_all();
  };
  try {
    if (std::exchange(is_opening_, false)) required_reply("create a context");
    const Answer answer = receive(limit);
    pass_turn(!std::holds_alternative<Reply>(answer) || std::get<Reply>(answer).is_last);
    return answer;
  } catch (const UserError&) {
    pass_turn(true);
    throw;
  }
}

}  // namespace intrincheck::gpu
