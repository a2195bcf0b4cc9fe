// intrincheck-cleaner PREFIX waits until its standard input closes, and then removes the temporary folders
// whose paths begin with PREFIX. A run that is killed cannot do that itself.
#include <chrono>
#include <csignal>
#include <cstdio>
#include <filesystem>
#include <thread>

#include <unistd.h>

namespace {

namespace fs = std::filesystem;

/// Returns whether any was found.
bool remove_folders(const fs::path& prefix) {
  bool found = false;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(prefix.parent_path(), ignored)) {
    if (!entry.path().string().starts_with(prefix.string())) continue;
    found = true;
    fs::remove_all(entry.path(), ignored);
  }
  return found;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 2 || !fs::path(argv[1]).filename().string().starts_with("intrincheck-")) return 2;
  // Signals to the run's process group or job must not end this one too.
  setsid();
  for (const int each : {SIGINT, SIGTERM, SIGHUP, SIGQUIT}) static_cast<void>(std::signal(each, SIG_IGN));
  while (std::getchar() != EOF) {
  }
  // A compiler may still be writing there.
  for (int tries = 0; tries < 50 && remove_folders(argv[1]); ++tries)
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
  return 0;
}
