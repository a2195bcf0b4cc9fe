// After the heading, a line is a hash, a key and its results, separated by tabs. One that does not match its
// hash is work to do again.
#include "harness/execute/journal.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "harness/result/json.hpp"
#include "harness/support/error.hpp"
#include "harness/support/hash.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {

Journal::Journal(fs::path file, const std::string& identity, bool resumes) : file_(std::move(file)) {
  if (!lock()) file_ += "." + std::to_string(getpid());
  const std::string heading = "intrincheck-journal 1 " + hash_text(identity);
  if (resumes) read(heading);
  stream_.open(file_, earlier_.empty() ? std::ios::trunc : std::ios::app);
  if (earlier_.empty()) stream_ << heading << std::flush;
}

Journal::~Journal() {
  if (lock_ >= 0) close(lock_);
}

bool Journal::lock() {
  lock_ = open(file_.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  return lock_ < 0 || flock(lock_, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

void Journal::read(const std::string& heading) {
  const std::string text = read_if_present(file_, 1024 * mebibyte).value_or("");
  std::string_view rest = text;
  if (!rest.empty() && take_line(rest) != heading) {
    throw UserError("cannot resume: " + printable(file_.string()) +
                    " is of a run with other options, tools, GPUs or known issues, or is damaged; leave out "
                    "--resume to start again");
  }
  while (!rest.empty()) {
    const std::string_view line = take_line(rest);
    const std::vector<std::string_view> parts = split(line, "\t");
    if (parts.size() == 3 && parts[0] == hash_text(line.substr(parts[0].size() + 1)))
      earlier_[std::string(parts[1])] = parse_results(parts[2]);
  }
}

const std::vector<Result>* Journal::find(const std::string& key) const {
  const auto found = earlier_.find(hash_text(key));
  return found == earlier_.end() ? nullptr : &found->second;
}

void Journal::add(const std::string& key, std::span<const Result> results) {
  const std::string entry = hash_text(key) + "\t" + to_json(results);
  // The line end comes first, so that a line cut short does not spoil the next.
  const std::string line = "\n" + hash_text(entry) + "\t" + entry;
  const std::scoped_lock lock(mutex_);
  stream_ << line << std::flush;
}

void Journal::discard() {
  std::error_code ignored;
  fs::remove(file_, ignored);
}

}  // namespace intrincheck
