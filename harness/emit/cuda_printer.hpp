// Statements in CUDA C++. They take `in`, `out`, the number of cases `n` and this thread's case `i` as given.
#pragma once

#include <set>

#include "harness/emit/printer.hpp"

namespace intrincheck {

/// Declares u8 to u64.
extern const std::string_view cuda_integers;
/// Declares as<T>(x), which reads the bits of x as a T.
extern const std::string_view cuda_bit_cast;

/// The #include lines that the kernels need.
std::string cuda_includes(std::span<const Kernel* const> kernels);
/// The unsigned type that a value is stored as, or Wide<N> for one of N words.
std::string storage_type(Type type);

class CudaPrinter final : public Printer {
 public:
  /// Adds what the statements need outside their kernel to `declarations`.
  CudaPrinter(const Kernel& kernel, std::set<std::string>& declarations)
      : kernel_(kernel), declarations_(declarations) {}

  /// A statement a line.
  const std::string& text() const { return text_; }
  /// Those that follow `in` and `out`, each after a comma.
  const std::string& parameters() const { return parameters_; }
  /// Both are about expressions of a value's storage type.
  Value input_from(const std::string& stored, std::size_t number, Type type);
  std::string stored(const Value& value) const;

  Value input(const InputPlace& place) override;
  void output(const Value& value, std::size_t column, OutputMode mode) override;
  Value extra_output(OutputMode mode) override;
  Value constant(Type type, const std::vector<Bits>& words, bool is_immediate) override;
  Value reinterpreted(const Value& value, Type type) override;
  Values call(const Op& op, const Values& operands) override;
  Value variable(Type type) override;
  void assign(const Value& variable, const Value& value) override;
  Value read(const Value& variable) override;
  void begin_if(const Value& condition) override;
  void begin_else() override;
  void end_if() override;
  void begin_loop() override;
  void end_loop(const Value& goes_on, int max_trips) override;
  void declare(Space space, std::size_t column) override;
  Value load(const Access& access) override;
  void store(const Access& access, const Value& value) override;

 private:
  std::string type_for(Type type) const;
  void line(std::string_view statement);
  Value fresh(Type type);
  Value defined(Type type, const std::string& expression);
  std::string inline_ptx_for(const Op& op, const Values& results, const Values& operands) const;

  const Kernel& kernel_;
  std::set<std::string>& declarations_;
  std::string text_;
  std::string parameters_;
  int name_count_ = 0;
  /// The counter of each open loop.
  std::vector<std::string> counters_;
  std::size_t depth_ = 1;
};

}  // namespace intrincheck
