#include "harness/support/progress.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

constexpr const char* clear_line = "\r\x1b[K";

}  // namespace

Progress::Progress(std::FILE* stream, std::string activity, std::size_t total)
    : stream_(stream),
      is_terminal_(stream != nullptr && isatty(fileno(stream)) != 0),
      activity_(std::move(activity)),
      total_(total) {}

Progress::~Progress() {
  if (is_terminal_) static_cast<void>(std::fputs(clear_line, stream_));
}

void Progress::advance(std::size_t count, std::size_t failures) {
  using namespace std::chrono_literals;
  const std::scoped_lock lock(mutex_);
  done_ += count;
  failures_ += failures;
  const auto now = std::chrono::steady_clock::now();
  if (stream_ == nullptr || now - shown_ < (is_terminal_ ? 100ms : 5000ms)) return;
  shown_ = now;
  const std::string line = fmt::format("{}: {}{}{}", activity_, with_commas(done_),
                                       total_ == 0 ? "" : " of " + with_commas(total_),
                                       failures_ == 0 ? "" : ", " + with_commas(failures_) + " failed");
  static_cast<void>(std::fputs((is_terminal_ ? clear_line + line : line + "\n").c_str(), stream_));
  static_cast<void>(std::fflush(stream_));
}

}  // namespace intrincheck
