// The kernels around a program's CUDA statements.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/emit/cuda_statements.hpp"
#include "harness/emit/cuda_sweeps.hpp"
#include "harness/emit/source.hpp"

namespace intrincheck {
namespace {

std::string slot(std::string_view buffer, std::size_t column, Type type) {
  return fmt::format("({} + {} * n + i{})", buffer, column,
                     type.words() == 1 ? "" : fmt::format(" * {}", type.words()));
}

std::vector<std::string> loads(const Program& program) {
  std::vector<std::string> expressions;
  std::size_t column = 0;
  for (const Type type : program.inputs()) {
    expressions.push_back(fmt::format("*(const {}*){}", storage_type(type), slot("in", column, type)));
    column += type.words();
  }
  return expressions;
}

std::string vector_type(Split vector) {
  return fmt::format("struct alignas({}) Vector {{ u{} lane[{}]; }};",
                     std::min(vector.count * vector.bits / 8, 16), vector.bits, vector.count);
}

/// How a kernel gets its inputs.
struct Intake {
  std::string parameters;
  std::string statements;
  std::vector<std::string> expressions;
};

Intake intake_of(const Program& program) {
  const Feed feed = program.surroundings().feed;
  if (feed == Feed::loads) return {.expressions = loads(program)};
  Intake intake;
  const Split vector = vector_of(program.inputs());
  if (feed == Feed::vector)
    intake.statements =
        fmt::format("  {} Vector v = *(const Vector*)(in + i * {});\n", vector_type(vector), vector.words());
  for (const Type type : program.inputs()) {
    const std::size_t k = intake.expressions.size();
    std::string value = fmt::format("p{}", k);
    if (feed == Feed::parameters) intake.parameters += fmt::format(", {} {}", storage_type(type), value);
    if (feed == Feed::vector) value = fmt::format("({})v.lane[{}]", storage_type(type), vector.count - 1 - k);
    if (feed == Feed::constant)
      value = fmt::format("*(const {}*){}", storage_type(type), slot(constant_table, k, type));
    intake.expressions.push_back(value);
  }
  return intake;
}

/// Statements that leave `r` at `to`.
std::string drained(Drain drain, Type type) {
  if (drain == Drain::call) return "put(to, r);";
  const Bits sign = Bits{1} << (storage_bits(type) - 1);
  if (drain == Drain::branch) {
    // The empty statements keep the front end from turning the branches into selections.
    const auto arm = [](int number, const std::string& value) {
      return fmt::format("{{ asm volatile(\"// arm {}\"); *to = {}; }}", number, value);
    };
    if (type.width == 1) return fmt::format("if (r) {} else {}", arm(1, "1"), arm(2, "0"));
    return fmt::format("if (r == 0) {}\n  else if (r >= {:#x}) {}\n  else {}", arm(1, "0"), sign,
                       arm(2, fmt::format("r | {:#x}", sign)), arm(3, fmt::format("r & {:#x}", sign - 1)));
  }
  const Split parts = split_by(drain, type);
  if (drain != Drain::vector)
    return fmt::format("for (int k = 0; k < {0}; ++k) ((volatile u{1}*)to)[k] = r >> {1} * k;", parts.count,
                       parts.bits);
  return fmt::format(
      "{{ {} Vector w; for (int k = 0; k < {}; ++k) w.lane[k] = r >> {} * k; *(Vector*)to = w; }}",
      vector_type(parts), parts.count, parts.bits);
}

std::string case_kernel(const Program& program, std::size_t position) {
  const Intake intake = intake_of(program);
  const CudaStatements statements(program, intake.expressions);
  std::string text = fmt::format(
      "extern \"C\" __global__ void {}(const u64* in, u64* out{}) {{\n"
      "  u32 n = gridDim.x * blockDim.x, i = blockIdx.x * blockDim.x + threadIdx.x;\n{}{}",
      kernel_name(position), intake.parameters, intake.statements, statements.text());
  const Drain drain = program.surroundings().drain;
  std::size_t column = 0;
  for (std::size_t r = 0; r < statements.results().size(); ++r) {
    const Type type = program.results()[r];
    const std::string place = fmt::format("({}*){}", storage_type(type), slot("out", column, type));
    text += r > 0 || drain == Drain::store || program.surroundings().adds_column()
                ? fmt::format("  *{} = {};\n", place, statements.results()[r])
                : fmt::format("  {} r = {}, *to = {};\n  {}\n", storage_type(type), statements.results()[r],
                              place, drained(drain, type));
    column += type.words();
  }
  if (drain == Drain::crowded) {
    text += fmt::format(
        "  u32 more; asm volatile(\"{{ .reg .pred p, q; setp.ne.u32 p, %1, 0; setp.ne.u32 q, %2, 0; and.pred "
        "p, p, q; selp.u32 %0, 1, 0, p; \"\n"
        "    \"setp.ne.u32 p, %0, 0; setp.lo.or.u32 p, %1, 7, p; selp.u32 %0, 1, 0, p; }}\" : \"=r\"(more) : "
        "\"r\"(i), \"r\"(n));\n"
        "  out[{} * n + i] = more;\n",
        column);
  }
  if (drain == Drain::located)
    text +=
        fmt::format("  u32 sm; asm(\"mov.u32 %0, %%smid;\" : \"=r\"(sm)); out[{} * n + i] = sm;\n", column);
  return text + "}\n";
}

/// What the programs' surroundings need outside their kernels.
std::string shared_declarations(std::span<const Program* const> programs) {
  std::set<std::string> lines;
  for (const Program* program : programs) {
    if (program->input_words() > program->inputs().size())
      lines.insert("template <int N> struct Wide { u64 word[N]; };\n");
    if (program->surroundings().feed == Feed::constant)
      lines.insert(fmt::format("__constant__ u64 {}[{}];\n", constant_table, constant_table_words));
    if (program->surroundings().drain == Drain::call)
      lines.insert("template <class T> __device__ __noinline__ void put(T* to, T value) { *to = value; }\n");
    for (const Op* op : program->ops()) lines.insert(op->declaration);
  }
  return fmt::to_string(fmt::join(lines, ""));
}

}  // namespace

Source emit_cuda(std::span<const Program* const> programs, bool with_sweeps) {
  Source source;
  source.text = cuda_includes(programs) + std::string(cuda_integers) + std::string(cuda_bit_cast) +
                shared_declarations(programs);
  for (std::size_t i = 0; i < programs.size(); ++i) {
    source.mark();
    source.text += case_kernel(*programs[i], i);
    if (with_sweeps && programs[i]->has_sweep())
      source.text += sweep_kernel(*programs[i], i, loads(*programs[i]));
  }
  source.mark();
  return source;
}

}  // namespace intrincheck
