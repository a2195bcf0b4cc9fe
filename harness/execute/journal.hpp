// What a run has finished so far, on disk, so that another can go on from there.
#pragma once

#include <fstream>
#include <map>
#include <mutex>

#include "harness/result/result.hpp"

namespace intrincheck {

/// Any thread may call it.
class Journal {
 public:
  /// `identity` is all that the results depend on. Resuming keeps what the file holds, and throws UserError
  /// if that is of another run. A run that finds the file in use keeps one of its own.
  Journal(fs::path file, const std::string& identity, bool resumes);
  ~Journal();
  Journal(const Journal&) = delete;
  Journal& operator=(const Journal&) = delete;

  /// What an earlier run finished under this key, or null.
  const std::vector<Result>* find(const std::string& key) const;
  std::size_t kept() const { return earlier_.size(); }
  /// A full disk loses the entry, not the run.
  void add(const std::string& key, std::span<const Result> results);
  /// Removes the file, once the report is safe.
  void discard();

 private:
  bool lock();
  void read(const std::string& heading);

  fs::path file_;
  int lock_ = -1;
  std::map<std::string, std::vector<Result>> earlier_;
  std::mutex mutex_;
  std::ofstream stream_;
};

}  // namespace intrincheck
