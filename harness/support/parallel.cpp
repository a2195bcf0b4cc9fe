#include "harness/support/parallel.hpp"

#include <algorithm>
#include <atomic>
#include <optional>

#include <oneapi/tbb/global_control.h>
#include <oneapi/tbb/task_arena.h>
#include <oneapi/tbb/task_group.h>

namespace intrincheck {

void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body) {
  if (count == 1) {
    body(0);
    return;
  }
  std::atomic<std::size_t> next = 0;
  // Isolated, so that a thread that waits here while it holds a lock takes up no outer work.
  tbb::this_task_arena::isolate([&] {
    tbb::task_group group;
    for (std::size_t worker = 0; worker < std::min(count, thread_count()); ++worker) {
      group.run([&] {
        for (std::size_t i = next++; i < count && !tbb::is_current_task_group_canceling(); i = next++)
          body(i);
      });
    }
    group.wait();
  });
}

std::size_t thread_count() {
  return tbb::global_control::active_value(tbb::global_control::max_allowed_parallelism);
}

void limit_threads(std::size_t count) {
  static std::optional<tbb::global_control> control;
  control.emplace(tbb::global_control::max_allowed_parallelism, count);
}

}  // namespace intrincheck
