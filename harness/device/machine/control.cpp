// The machine's control flow: guards, branches, and the waits of warps and blocks.
#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

#include "harness/device/device.hpp"
#include "harness/device/machine/machine.hpp"

namespace intrincheck::machine {
namespace {

constexpr std::size_t warp_size = 32;

/// Far more than any kernel of the suite takes, and few enough to end an endless loop in seconds. An
/// instruction counts once for each thread, and at least `least_cost` times.
constexpr std::uint64_t step_limit = 1'000'000'000;
constexpr std::uint64_t least_cost = 500;

/// Moves the threads for which the test fails to another list.
template <class Test>
void part(Threads& threads, Threads& others, const Test& stays) {
  const auto before = std::ssize(others);
  std::size_t kept = 0;
  for (std::size_t i = 0; i < threads.size(); ++i) {
    if (stays(i)) {
      threads[kept++] = threads[i];
    } else {
      others.push_back(threads[i]);
    }
  }
  threads.resize(kept);
  std::ranges::inplace_merge(others, others.begin() + before);
}

}  // namespace

Machine::Machine(const Kernel& kernel, Grid grid, UnsetValues& unset)
    : kernel_(kernel),
      grid_(grid),
      lane_bits_(std::countr_zero(std::min(grid.block_size, warp_size))),
      unset_(unset),
      memory_(kernel, grid, unset),
      live_(grid.threads >> lane_bits_, static_cast<LaneMask>(low_mask(1 << lane_bits_))),
      together_(grid.threads, live_.front()),
      executed_(kernel.code.size()) {}

// The threads furthest behind always go first, so those that a branch parted meet again.
void Machine::run() {
  Threads all(grid_.threads);
  std::ranges::iota(all, Thread{0});
  send(runnable_, 0, std::move(all));
  while (!runnable_.empty() || !waiting_.empty()) {
    if (runnable_.empty() && !release(false) && !release(true))
      throw KernelFault("the kernel did not finish: its threads wait for others that never come", true);
    auto next = runnable_.extract(runnable_.begin());
    steps_ += std::max<std::uint64_t>(next.mapped().size(), least_cost);
    if (steps_ > step_limit) throw KernelFault("the kernel did not finish in the limit of steps", true);
    step(next.key(), std::move(next.mapped()));
  }
}

void Machine::send(std::map<std::size_t, Threads>& to, std::size_t position, Threads threads) const {
  if (threads.empty()) return;
  if (position >= kernel_.code.size()) throw KernelFault("the kernel failed: it ran outside its code");
  Threads& there = to[position];
  if (there.empty()) {
    there = std::move(threads);
  } else {
    const auto middle = there.insert(there.end(), threads.begin(), threads.end());
    std::ranges::inplace_merge(there, middle);
  }
}

void Machine::step(std::size_t position, Threads threads) {
  const Instruction& instruction = *kernel_.code[position];
  Threads skipping;
  if (instruction.guard) {
    const Column& guard = column(*instruction.guard);
    part(threads, skipping,
         [&](std::size_t i) { return ((guard[threads[i]] & 1U) != 0) == instruction.guard_value; });
  }
  if (!threads.empty()) executed_[position] = true;
  for (auto operation = instruction.operations.begin();
       operation != instruction.operations.end() && !threads.empty(); ++operation) {
    temporaries_used_ = 0;
    std::visit(
        [&]<class T>(const T& each) {
          if constexpr (std::is_same_v<T, Branch>) {
            branch(each, position, std::exchange(threads, {}), std::exchange(skipping, {}));
          } else if constexpr (std::is_same_v<T, Exit>) {
            exit(each, position, std::exchange(threads, {}));
          } else if constexpr (std::is_same_v<T, Converge> || std::is_same_v<T, Barrier>) {
            send(waiting_, position, std::exchange(threads, {}));
          } else if constexpr (std::is_same_v<T, Fault>) {
            throw KernelFault("the kernel failed: " + each.cause);
          } else if constexpr (std::is_same_v<T, Unknown>) {
            throw CannotRun(each.what);
          } else {
            execute(each, threads);
          }
        },
        *operation);
  }
  send(runnable_, position + 1, std::move(threads));
  send(runnable_, position + 1, std::move(skipping));
}

std::vector<LaneMask> Machine::masks_of(const Threads& threads) const {
  std::vector<LaneMask> masks(live_.size());
  for (const Thread thread : threads) masks[warp_of(thread)] |= LaneMask{1} << lane_of(thread);
  return masks;
}

void Machine::set_together(const Threads& threads) {
  const std::vector<LaneMask> masks = masks_of(threads);
  for (const Thread thread : threads) together_[thread] &= masks[warp_of(thread)];
}

void Machine::branch(const Branch& branch, std::size_t position, Threads threads, Threads others) {
  if (branch.condition.held_in || (branch.condition.constant & 1U) == 0) {
    const Bits* const condition = read(branch.condition, threads);
    part(threads, others, [&](std::size_t i) { return (condition[i] & 1U) != 0; });
  }
  std::map<std::size_t, Threads> ways;
  if (branch.further.held_in) {
    const Bits* const further = read(branch.further, threads);
    for (std::size_t i = 0; i < threads.size(); ++i)
      ways[position + branch.distance + (further[i] & low_mask(32))].push_back(threads[i]);
  } else {
    send(ways, position + branch.distance + branch.further.constant, std::move(threads));
  }
  send(ways, position + 1, std::move(others));
  for (auto& [target, taking] : ways) {
    if (ways.size() > 1) set_together(taking);
    send(runnable_, target, std::move(taking));
  }
}

void Machine::exit(const Exit& exit, std::size_t position, const Threads& threads) {
  const Bits* const condition = read(exit.condition, threads);
  Threads staying;
  for (std::size_t i = 0; i < threads.size(); ++i) {
    if ((condition[i] & 1U) != 0) {
      live_[warp_of(threads[i])] &= ~(LaneMask{1} << lane_of(threads[i]));
    } else {
      staying.push_back(threads[i]);
    }
  }
  send(runnable_, position + 1, std::move(staying));
}

Threads Machine::ready_among(std::size_t position, const Threads& threads,
                             const std::vector<LaneMask>& arrived) {
  temporaries_used_ = 0;
  const auto* const converge = std::get_if<Converge>(&kernel_.code[position]->operations.back());
  const Bits* const masks = read(converge != nullptr ? converge->mask : Source::of(low_mask(32)), threads);
  std::vector<bool> lacks_a_warp(grid_.blocks());
  for (std::size_t warp = 0; converge == nullptr && warp < live_.size(); ++warp) {
    if ((live_[warp] & ~arrived[warp]) != 0) lacks_a_warp[(warp << lane_bits_) / grid_.block_size] = true;
  }
  Threads ready;
  for (std::size_t i = 0; i < threads.size(); ++i) {
    const Thread thread = threads[i];
    const auto wanted = static_cast<LaneMask>(masks[i] & live_[warp_of(thread)]);
    const bool is_member = ((wanted >> lane_of(thread)) & 1U) != 0;
    if (is_member && ((wanted & ~arrived[warp_of(thread)]) != 0 || lacks_a_warp[thread / grid_.block_size]))
      continue;
    if (is_member) together_[thread] = wanted;
    ready.push_back(thread);
  }
  return ready;
}

// Called only when no thread can run, which keeps as many as possible at one instruction.
bool Machine::release(bool across_instructions) {
  Threads all;
  for (const auto& [position, threads] : waiting_) {
    if (across_instructions) all.insert(all.end(), threads.begin(), threads.end());
  }
  for (auto group = waiting_.begin(); group != waiting_.end();) {
    auto& [position, threads] = *group;
    Threads ready = ready_among(position, threads, masks_of(across_instructions ? all : threads));
    Threads rest;
    std::ranges::set_difference(threads, ready, std::back_inserter(rest));
    send(runnable_, position + 1, std::move(ready));
    threads = std::move(rest);
    group = threads.empty() ? waiting_.erase(group) : std::next(group);
    if (!runnable_.empty() && !across_instructions) break;
  }
  return !runnable_.empty();
}

}  // namespace intrincheck::machine
