// How far a long command has come.
#pragma once

#include <chrono>
#include <cstdio>
#include <mutex>
#include <string>

namespace intrincheck {

/// One line that rewrites itself on a terminal, and a plain line every few seconds elsewhere. Any thread may
/// advance it.
class Progress {
 public:
  /// Shows nothing if the stream is null.
  Progress(std::FILE* stream, std::string activity, std::size_t total);
  ~Progress();
  Progress(const Progress&) = delete;
  Progress& operator=(const Progress&) = delete;

  void advance(std::size_t count, std::size_t failures = 0);

 private:
  std::FILE* stream_;
  bool is_terminal_;
  std::string activity_;
  std::size_t total_;
  std::size_t done_ = 0;
  std::size_t failures_ = 0;
  std::chrono::steady_clock::time_point shown_ = std::chrono::steady_clock::now();
  std::mutex mutex_;
};

}  // namespace intrincheck
