#pragma once

#include <cstddef>
#include <functional>

namespace intrincheck {

/// Calls `body` with each number below `count`, on all cores, starting them in order. Rethrows the first
/// exception, after which no more are started.
void parallel_for(std::size_t count, const std::function<void(std::size_t)>& body);

std::size_t thread_count();
/// Uses at most this many threads from now on.
void limit_threads(std::size_t count);

}  // namespace intrincheck
