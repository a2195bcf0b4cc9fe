#include "harness/op/table.hpp"

#include <stdexcept>

#include "harness/ptx/lexer.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

std::string operand_list(const Op& op) {
  std::string list;
  for (std::size_t i = 0; i < op.operands.size(); ++i)
    list.append(i == 0 ? "$" : ", $").append(std::to_string(i));
  return list;
}

std::string default_code(const Op& op, const Form& form) {
  if (op.path == Path::inline_asm) {
    return std::string(form.instruction()) + (op.results.size() == 2 ? " @0|@1, " : " @0, ") +
           operand_list(op) + ";";
  }
  constexpr std::string_view keyword = "operator";
  const std::string name(op.cuda_name());
  if (!name.starts_with(keyword)) return "@0 = " + name + "(" + operand_list(op) + ");";
  const std::string symbol = name.substr(keyword.size());
  return op.operands.size() == 1 ? "@0 = " + symbol + "$0;" : "@0 = $0 " + symbol + " $1;";
}

}  // namespace

Draft::Draft(std::vector<Type> results, std::vector<Type> operands, Meaning meaning) {
  op_.results = std::move(results);
  op_.operands = std::move(operands);
  op_.meaning = std::move(meaning);
}

Draft&& Draft::since(int sm_number) { return only_on({.first = sm(sm_number)}); }

Draft&& Draft::only_on(Targets targets) {
  op_.targets = targets;
  return std::move(*this);
}

Draft&& Draft::shape(Shape shape) {
  op_.shape = shape;
  return std::move(*this);
}

Draft&& Draft::code(std::string statements) {
  op_.code = std::move(statements);
  return std::move(*this);
}

Draft&& Draft::header(std::string_view name) {
  op_.header = name;
  return std::move(*this);
}

Draft&& Draft::buggy_semantics(Meaning meaning) {
  op_.buggy_semantics = std::move(meaning);
  return std::move(*this);
}

Draft&& Draft::immediate(int operand) {
  op_.immediate = operand;
  return std::move(*this);
}

Draft&& Draft::contractible(bool may_fuse) {
  op_.contractible = may_fuse;
  return std::move(*this);
}

Draft&& Draft::wrapped(std::string statements, std::string declaration) {
  op_.wraps_ptx = true;
  op_.declaration = std::move(declaration);
  return code(std::move(statements)).helpers("*").chained(Chaining::never);
}

Draft&& Draft::unobserved() {
  op_.is_observed = false;
  return std::move(*this);
}

Draft&& Draft::chained(Chaining chaining) {
  op_.chaining = chaining;
  return std::move(*this);
}

Draft&& Draft::released_in(std::string_view release) {
  op_.first_release = release;
  return std::move(*this);
}

Draft&& Draft::selects(std::string_view instruction, int since_sm) {
  op_.selection.instruction = instruction;
  op_.selection.since = sm(since_sm);
  return std::move(*this);
}

Draft&& Draft::native_from(int sm_number) {
  op_.selection.since = sm(sm_number);
  return std::move(*this);
}

Draft&& Draft::assembles_to(std::string opcode) {
  op_.selection.machine = std::move(opcode);
  return std::move(*this);
}

Draft&& Draft::helpers(std::string_view globs) {
  for (const std::string_view glob : split(globs, " ")) op_.selection.helpers.emplace_back(glob);
  return std::move(*this);
}

Draft&& Draft::emulated_from(int sm_number) { return since(sm_number); }

Draft&& Draft::library() {
  op_.selection = {};
  return std::move(*this);
}

Draft&& Draft::undefined_if(std::function<Term(const Terms&)> condition) {
  op_.meaning = [meaning = op_.meaning, condition = std::move(condition)](const Terms& x) {
    return Outcomes{unspecified_if(condition(x), meaning(x).front())};
  };
  return std::move(*this);
}

Draft each_lane(Type result, std::vector<Type> operands, LaneMeaning meaning) {
  Meaning lanes = lanewise(result, operands, std::move(meaning));
  return {{result}, std::move(operands), std::move(lanes)};
}

Draft whole(Type result, std::vector<Type> operands, LaneMeaning meaning) {
  return {{result}, std::move(operands), [meaning = std::move(meaning)](const Terms& x) {
            return Outcomes{meaning(x)};
          }};
}

Draft bounded(std::vector<Type> operands, Approximation approximation) {
  const std::size_t count = approximation.functions.size();
  std::vector<Type> results(count, operands.back());
  Draft draft(std::move(results), std::move(operands),
              [count](const Terms&) { return Outcomes(count, unspecified_if(1, Term(0))); });
  draft.op().approximation = std::make_shared<const Approximation>(std::move(approximation));
  return draft.shape(Shape::function).unobserved().chained(Chaining::never);
}

std::string inline_ptx(std::string_view ptx, std::string_view constraints) {
  return std::string("asm volatile(\"")
      .append(ptx::marker)
      .append(" ")
      .append(ptx)
      .append("\" : ")
      .append(constraints)
      .append(");");
}

void Table::add(Op op, Path path, const Form& form) {
  op.path = path;
  op.id = form.name();
  op.family = family_;
  op.chaining = std::max(op.chaining, chaining_);
  // CUDA got sm_100 and its forms with this release.
  if (path != Path::ir && op.first_release.empty() && op.targets.first >= sm(100)) op.first_release = "12.8";
  if (op.name.empty()) op.name = op.id;
  if (op.code.empty()) op.code = default_code(op, form);
  op.takes_addresses = path == Path::ir && (contains(op.code, "&0") || contains(op.code, "&out"));
  catalog_.add(std::move(op));
}

void Table::ptx(std::string_view patterns, std::string_view rule, const Definition& define) {
  for (const Form& form : expand(patterns)) {
    Op op = std::move(define(form).op());
    op.rule = rule;
    op.selection.instruction = form.instruction();
    op.selection.since = op.targets.first;
    add(std::move(op), Path::inline_asm, form);
  }
}

void Table::add_each(Path path, std::string_view patterns, std::string_view rule, const Definition& define) {
  for (const Form& form : expand(patterns)) {
    Op op = std::move(define(form).op());
    op.rule = rule;
    add(std::move(op), path, form);
  }
}

void Table::add_twins(Path path, std::string_view patterns, std::string_view instructions,
                      const Adjustment& adjust) {
  const std::vector<Form> names = expand(patterns);
  const std::vector<Form> forms = expand(instructions);
  if (names.size() != forms.size()) throw std::logic_error(std::string(patterns) + " does not pair off");
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Op* instruction = catalog_.find(Path::inline_asm, forms[i].name());
    if (instruction == nullptr) throw std::logic_error(forms[i].name() + " is not declared");
    Draft draft(*instruction);
    draft.code("");
    if (adjust) adjust(draft, names[i]);
    add(std::move(draft.op()), path, names[i]);
  }
}

void Table::cuda(std::string_view patterns, std::string_view rule, const Definition& define) {
  add_each(Path::builtin, patterns, rule, define);
}
void Table::ir(std::string_view patterns, std::string_view rule, const Definition& define) {
  add_each(Path::ir, patterns, rule, define);
}

void Table::twins(std::string_view builtins, std::string_view instructions, const Adjustment& adjust) {
  add_twins(Path::builtin, builtins, instructions, adjust);
}

void Table::ir_twins(std::string_view intrinsics, std::string_view instructions, const Adjustment& adjust) {
  add_twins(Path::ir, intrinsics, instructions, adjust);
}

}  // namespace intrincheck
