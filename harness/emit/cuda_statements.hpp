// One program as CUDA C++ statements.
#pragma once

#include <map>
#include <set>

#include "harness/op/program.hpp"

namespace intrincheck {

/// Declares u8 to u64.
extern const std::string_view cuda_integers;
/// Declares as<T>(x), which reads the bits of x as a T.
extern const std::string_view cuda_bit_cast;

/// The #include lines that the programs need.
std::string cuda_includes(std::span<const Program* const> programs);

/// The unsigned type that a value is stored as, or Wide<N> for one of N words.
std::string storage_type(Type type);

class CudaStatements {
 public:
  /// `inputs` are expressions that give each input as its storage type.
  CudaStatements(const Program& program, const std::vector<std::string>& inputs);

  /// A statement a line, each indented by two spaces.
  const std::string& text() const { return text_; }
  /// Expressions that give each result as its storage type.
  const std::vector<std::string>& results() const { return results_; }

 private:
  struct Value {
    std::string text;
    std::string type;
  };

  std::string type_for(Type type) const;
  std::vector<Value> values_of(const Expression& call);
  void add_inline_ptx(const Op& op, const std::vector<Value>& results, std::vector<std::string> operands);

  Path path_;
  std::vector<Value> inputs_;
  std::map<std::string, std::vector<Value>> computed_;
  int variable_count_ = 0;
  std::string text_;
  std::vector<std::string> results_;
};

}  // namespace intrincheck
