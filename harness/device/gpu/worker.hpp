// One process that makes the driver's calls for a GPU. After a fault the driver serves no call of its
// process, and nothing but the end of that process stops a kernel or the JIT.
#pragma once

#include <condition_variable>
#include <mutex>
#include <variant>

#include "harness/device/gpu/shared_memory.hpp"
#include "harness/support/coprocess.hpp"

namespace intrincheck::gpu {

struct TimedOut {};
struct Crashed {
  int signal = 0;
};
/// The worker ended over an earlier request, and did not get to this one.
struct Unanswered {};
using Answer = std::variant<Reply, TimedOut, Crashed, Unanswered>;

/// Any thread may call it. Requests queue up in the worker, which serves them in order.
class Worker {
 public:
  /// Throws UserError without a working driver.
  Worker(int ordinal, const SharedMemory& memory);

  const Description& description() const { return description_; }
  /// Has it make a context, and does not wait for that.
  void open();
  /// The time counts from the answer to the request before. Throws UserError if the machine is at fault.
  Answer ask(const Request& request, std::chrono::seconds limit);
  /// For a request without a reply.
  void tell(const Request& request);
  bool has_ended() const;

 private:
  Answer receive(std::chrono::seconds limit);
  Reply required_reply(std::string_view action);

  Coprocess process_;
  Description description_;
  /// The first to ask reads the reply to `open`.
  bool is_opening_ = false;
  /// Held while sending, which may wait for the worker.
  std::mutex send_mutex_;
  std::uint64_t sent_ = 0;
  mutable std::mutex mutex_;
  std::condition_variable turn_;
  std::uint64_t answered_ = 0;
  bool has_ended_ = false;
};

}  // namespace intrincheck::gpu
