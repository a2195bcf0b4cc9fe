// What a suite declares ops with. docs/adding-an-op.md has a worked example.
#pragma once

#include <functional>

#include "harness/op/catalog.hpp"
#include "harness/op/form.hpp"

namespace intrincheck {

/// An op being declared. The table fills in its name, path, family and rule, and by default its code.
class Draft {
 public:
  explicit Draft(Op op) : op_(std::move(op)) {}
  /// An op whose meaning takes and gives whole registers.
  Draft(std::vector<Type> results, std::vector<Type> operands, Meaning meaning);

  Draft&& since(int sm_number);
  Draft&& only_on(Targets targets);
  Draft&& shape(Shape shape);
  Draft&& code(std::string statements);
  Draft&& header(std::string_view name);
  Draft&& buggy_semantics(Meaning meaning);
  Draft&& immediate(int operand);
  Draft&& contractible(bool may_fuse = true);
  /// For code on the asm path that is C++ around `inline_ptx`. It needs these declarations, on either path.
  Draft&& wrapped(std::string statements, std::string declaration);
  /// Claims nothing about which of the allowed results sm_90 gives.
  Draft&& unobserved();
  Draft&& chained(Chaining chaining);
  /// The first release of CUDA, or on the ir path of LLVM, that has it.
  Draft&& released_in(std::string_view release);
  /// The instruction that the PTX must hold, from this architecture on.
  Draft&& selects(std::string_view instruction, int since_sm = 70);
  /// For a twin whose header uses the instruction only from a later architecture than the first that has it.
  Draft&& native_from(int sm_number);
  /// A glob for the SASS opcode that it must become.
  Draft&& assembles_to(std::string opcode);
  /// Globs, separated by spaces, for other instructions that may stand beside the selected one.
  Draft&& helpers(std::string_view globs);
  /// For a twin: it exists from this architecture on, and is emulated until its instruction exists.
  Draft&& emulated_from(int sm_number);
  /// For a twin: library code, with no one instruction that it must select.
  Draft&& library();
  /// For a twin: its own contract leaves the result undefined where the condition holds of its operands.
  Draft&& undefined_if(std::function<Term(const Terms&)> condition);

  Op& op() { return op_; }

 private:
  Op op_;
};

/// An op with one result, which applies its meaning to each lane. An integer lane arrives as its value.
Draft each_lane(Type result, std::vector<Type> operands, LaneMeaning meaning);
/// An op with one result, whose meaning takes whole registers.
Draft whole(Type result, std::vector<Type> operands, LaneMeaning meaning);

/// An op with an error bound: a result of the last operand's type for each function.
Draft bounded(std::vector<Type> operands, Approximation approximation);
/// An asm statement. `constraints` is what follows its text.
std::string inline_ptx(std::string_view ptx, std::string_view constraints);

class Table {
 public:
  using Definition = std::function<Draft(const Form&)>;
  using Adjustment = std::function<void(Draft&, const Form&)>;

  Table(Catalog& catalog, std::string_view family, Chaining chaining = Chaining::often)
      : catalog_(catalog), family_(family), chaining_(chaining) {}

  /// Declares each form of the patterns as a PTX instruction.
  void ptx(std::string_view patterns, std::string_view rule, const Definition& define);
  /// Declares each form as a CUDA builtin with a meaning of its own.
  void cuda(std::string_view patterns, std::string_view rule, const Definition& define);
  /// Declares CUDA builtins that are PTX instructions by another name. The two lists expand in step.
  void twins(std::string_view builtins, std::string_view instructions, const Adjustment& adjust = {});
  /// The same two for the ir path.
  void ir(std::string_view patterns, std::string_view rule, const Definition& define);
  void ir_twins(std::string_view intrinsics, std::string_view instructions, const Adjustment& adjust);

 private:
  void add(Op op, Path path, const Form& form);
  void add_each(Path path, std::string_view patterns, std::string_view rule, const Definition& define);
  void add_twins(Path path, std::string_view patterns, std::string_view instructions,
                 const Adjustment& adjust);

  Catalog& catalog_;
  std::string_view family_;
  Chaining chaining_;
};

}  // namespace intrincheck
