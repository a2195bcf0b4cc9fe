// The loop that all engines share: a batch of cases at a time, a step at a time.
#pragma once

#include <vector>

#include "reference/engines/engine.hpp"
#include "reference/steps/execute.hpp"

namespace intrincheck::engines {

/// Evaluates a task over `I`, which holds `I::cases` cases and moves them to and from columns.
template <class I>
class Batches {
 public:
  explicit Batches(const Task& task)
      : task_(task),
        depth_(groups(least(task.rows, I::cases * I::batch_depth))),
        values_(task.slot_count * depth_) {}

  void run() {
    for (std::size_t row = 0; row < task_.rows; row += depth_ * I::cases) {
      const std::size_t count = least(task_.rows - row, depth_ * I::cases);
      for (std::size_t s = 0; s < task_.step_count; ++s) run_step(task_.steps[s], row, count);
      if (task_.results != nullptr) store(row, count);
      if (task_.sums != nullptr) accumulate(count);
    }
  }

 private:
  static std::size_t least(std::size_t a, std::size_t b) { return a < b ? a : b; }
  static std::size_t groups(std::size_t count) { return (count + I::cases - 1) / I::cases; }
  /// How many of `count` cases fall in one group.
  static std::size_t filled(std::size_t count, std::size_t group) {
    return least(count - (group * I::cases), I::cases);
  }
  I* slot(Slot number) { return values_.data() + (number * depth_); }

  void run_step(const Step& step, std::size_t row, std::size_t count) {
    I* const result = slot(step.result);
    const std::size_t used = groups(count);
    if (step.opcode == Opcode::constant) {
      for (std::size_t g = 0; row == 0 && g < used; ++g) result[g] = I(step.constant);
    } else if (step.opcode == Opcode::index) {
      I next = offsets_ + I(Bits{task_.first + row});
      for (std::size_t g = 0; g < used; ++g, next = next + I(Bits{I::cases})) result[g] = next;
    } else if (step.opcode == Opcode::input) {
      const Bits* const column = task_.inputs[step.mode.position] + row;
      const I mask = steps::low_bits<I>(step.mode.to.width);
      for (std::size_t g = 0; g < used; ++g)
        result[g] = I::load(column + (g * I::cases), filled(count, g)) & mask;
    } else {
      const I* const a = slot(step.arguments[0]);
      const I* const b = slot(step.arguments[1]);
      const I* const c = slot(step.arguments[2]);
      steps::with_function<I>(step.opcode, step.mode,
                              [=](auto function) { map(function, a, b, c, result, used); });
    }
  }

  // Flattened so that the mode's masks and limits are computed once a batch, and kept in registers.
  template <class Function>
  [[gnu::noinline, gnu::flatten]] static void map(Function function, const I* a, const I* b, const I* c,
                                                  I* result, std::size_t used) {
    for (std::size_t g = 0; g < used; ++g) result[g] = function(a[g], b[g], c[g]);
  }

  void store(std::size_t row, std::size_t count) {
    for (std::size_t o = 0; o < task_.output_count; ++o) {
      const I* const values = slot(task_.outputs[o]);
      for (std::size_t g = 0; g < groups(count); ++g) {
        values[g].store(task_.results[o] + row + (g * I::cases), filled(count, g));
      }
    }
  }

  void accumulate(std::size_t count) {
    for (std::size_t o = 0; o + 1 < task_.output_count; o += 2) {
      // A count of what never happens is common, and would cost as much as a digest.
      const Step& definition = task_.steps[task_.outputs[o]];
      if (definition.opcode == Opcode::constant && definition.constant == 0) continue;
      task_.sums[o / 2] += I::sum_products(slot(task_.outputs[o]), slot(task_.outputs[o + 1]), count);
    }
  }

  I offsets_ = I::offsets();
  const Task& task_;
  std::size_t depth_;
  std::vector<I> values_;
};

}  // namespace intrincheck::engines
