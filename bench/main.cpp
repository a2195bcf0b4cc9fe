// intrincheck-bench gpu            sweeps and single ops, on the first GPU
// intrincheck-bench quick FOLDER   the quick tier, beside the ctest of that folder
// intrincheck-bench host           the commands that need no GPU
// intrincheck-bench prefilter OP...    the host's share of the sweeps of bounded ops
// intrincheck-bench peer COMMAND... any other program, timed the same way
#include <iostream>

#include "bench/bench.hpp"

int main(int argc, char** argv) {
  using namespace intrincheck::bench;
  const std::vector<std::string> words(argv + 1, argv + argc);
  try {
    if (words.size() == 1 && words[0] == "gpu") {
      time_sweeps();
      time_bounded_sweeps();
      time_one_op();
    } else if (words.size() == 2 && words[0] == "quick") {
      time_quick_tier(words[1]);
    } else if (words.size() == 1 && words[0] == "host") {
      time_host_commands();
    } else if (words.size() > 1 && words[0] == "prefilter") {
      time_prefilter({words.begin() + 1, words.end()});
    } else if (words.size() > 1 && words[0] == "peer") {
      time_peer({words.begin() + 1, words.end()});
    } else {
      std::cerr
          << "usage: intrincheck-bench gpu | quick FOLDER | host | prefilter PATTERN... | peer COMMAND...\n";
      return 2;
    }
  } catch (const std::exception& error) {
    std::cerr << "intrincheck-bench: " << error.what() << "\n";
    return 2;
  }
  return 0;
}
