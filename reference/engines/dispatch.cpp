// Picks the engine for a formula.
#include "reference/engines/engine.hpp"
#include "reference/formula.hpp"

namespace intrincheck {
namespace {

std::vector<const Bits*> starts_of(const Rows& rows) {
  std::vector<const Bits*> inputs;
  inputs.reserve(rows.columns.size());
  for (const auto column : rows.columns) inputs.push_back(column.data());
  return inputs;
}

void run(const Formula& formula, const Bits* const* inputs, const Rows& rows, Engine engine,
         Bits* const* results, Bits* sums) {
  const engines::Task task{formula.steps().data(),
                           formula.steps().size(),
                           formula.outputs().data(),
                           formula.outputs().size(),
                           formula.slot_count(),
                           formula.word_bits(),
                           inputs,
                           rows.count,
                           rows.first,
                           results,
                           sums};

  if (engine == Engine::multiprecision || formula.word_bits() > 128) {
    engines::run_multiprecision(task);
  } else if (engine == Engine::words || formula.word_bits() > 64) {
    engines::run_words(task);
#ifdef __x86_64__
  } else if (engine == Engine::lanes_avx512) {
    engines::run_lanes_avx512(task);
  } else if (engine == Engine::lanes_avx2) {
    engines::run_lanes_avx2(task);
#endif
  } else {
    engines::run_lanes_portable(task);
  }
}

std::vector<Engine> detect_engines() {
  std::vector<Engine> found{Engine::multiprecision, Engine::words, Engine::lanes_portable};
#ifdef __x86_64__
  if (__builtin_cpu_supports("avx2")) found.push_back(Engine::lanes_avx2);
  if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512cd") &&
      __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw") &&
      __builtin_cpu_supports("avx512vl")) {
    found.push_back(Engine::lanes_avx512);
  }
#endif
  return found;
}

}  // namespace

std::span<const Engine> available_engines() {
  static const std::vector<Engine> engines = detect_engines();
  return engines;
}

Engine fastest_engine() { return available_engines().back(); }

Columns Formula::evaluate(const Rows& rows, Engine engine) const {
  Columns results(outputs_.size());
  std::vector<Bits*> destinations;
  destinations.reserve(results.size());
  for (Column& column : results) {
    column.resize(rows.count);
    destinations.push_back(column.data());
  }
  run(*this, starts_of(rows).data(), rows, engine, destinations.data(), nullptr);
  return results;
}

void Formula::evaluate_into(const Bits* const* inputs, std::size_t rows, Bits* const* outputs) const {
  run(*this, inputs, {.count = rows}, fastest_engine(), outputs, nullptr);
}

std::vector<Bits> Formula::sum_products(const Rows& rows, Engine engine) const {
  std::vector<Bits> sums(outputs_.size() / 2, 0);
  run(*this, starts_of(rows).data(), rows, engine, nullptr, sums.data());
  return sums;
}

}  // namespace intrincheck
