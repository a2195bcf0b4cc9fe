#include "harness/emit/cuda_printer.hpp"

#include <map>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/emit/ptx_code.hpp"
#include "harness/kernel/text.hpp"
#include "harness/op/table.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

constexpr std::string_view wide_template = "template <int N> struct Wide { u64 word[N]; };\n";

std::string builtin_type(Type type) {
  const Format format = type.format;
  const std::string pair = type.lanes == 2 ? "2" : "";
  if (format == pred) return "bool";
  if (format == f16) return "__half" + pair;
  if (format == bf16) return "__nv_bfloat16" + pair;
  if (format == f32) return "float" + pair;
  if (format == f64) return "double";
  if (!format.is_signed() || type.lanes > 1) return storage_type(type);
  const std::map<int, std::string> names{{8, "signed char"}, {16, "short"}, {32, "int"}, {64, "long long"}};
  return names.at(type.width);
}

std::string converted(const std::string& text, const std::string& from, const std::string& to) {
  if (from == to) return text;
  const auto is_integer = [](const std::string& type) {
    return !contains(type, "float") && !contains(type, "half") && type != "double";
  };
  return is_integer(from) && is_integer(to) ? fmt::format("({}){}", to, text)
                                            : fmt::format("as<{}>({})", to, text);
}

char constraint(const std::string& type) {
  const std::map<std::string_view, char> letters{{"u16", 'h'}, {"u32", 'r'}, {"u64", 'l'}};
  return letters.at(type);
}

std::string slot(std::string_view buffer, std::size_t column, Type type) {
  return fmt::format("({} + {} * n + i{})", buffer, column,
                     type.words() == 1 ? "" : fmt::format(" * {}", type.words()));
}

std::string vector_type(Split vector) {
  return fmt::format("struct alignas({}) Vector {{ u{} lane[{}]; }};",
                     std::min(vector.count * vector.bits / 8, 16), vector.bits, vector.count);
}

/// Statements that leave `r` at `to`.
std::string stored_as(OutputMode output, Type type) {
  if (output == OutputMode::call) return "put(to, r);";
  const Bits sign = Bits{1} << (storage_bits(type) - 1);
  if (output == OutputMode::branch) {
    // The empty statements keep the front end from turning the branches into selections.
    const auto arm = [](int number, const std::string& value) {
      return fmt::format("{{ asm volatile(\"// arm {}\"); *to = {}; }}", number, value);
    };
    if (type.width == 1) return fmt::format("if (r) {} else {}", arm(1, "1"), arm(2, "0"));
    return fmt::format("if (r == 0) {}\n  else if (r >= {:#x}) {}\n  else {}", arm(1, "0"), sign,
                       arm(2, fmt::format("r | {:#x}", sign)), arm(3, fmt::format("r & {:#x}", sign - 1)));
  }
  const Split parts = split_by(output, type);
  if (output != OutputMode::vector)
    return fmt::format("for (int k = 0; k < {0}; ++k) ((volatile u{1}*)to)[k] = r >> {1} * k;", parts.count,
                       parts.bits);
  return fmt::format(
      "{{ {} Vector w; for (int k = 0; k < {}; ++k) w.lane[k] = r >> {} * k; *(Vector*)to = w; }}",
      vector_type(parts), parts.count, parts.bits);
}

std::string place_of(const Access& access) {
  return fmt::format("{}_memory.b{}[({} & {:#x}) / {}]", name_of(access.space), access.type.width,
                     access.offset.text, offset_mask(access.type), access.type.width / 8);
}

}  // namespace

const std::string_view cuda_integers =
    "typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long long "
    "u64;\n";
const std::string_view cuda_bit_cast =
    "template <class T, class U> __device__ T as(U u) { static_assert(sizeof(T) == sizeof(U), \"\"); T t; "
    "memcpy((void*)&t, &u, sizeof t); return t; }\n";

std::string cuda_includes(std::span<const Kernel* const> kernels) {
  std::set<std::string_view> headers;
  for (const Kernel* kernel : kernels) {
    for (const Op* op : kernel->ops()) {
      if (!op->header.empty()) headers.insert(op->header);
      for (const auto* types : {&op->operands, &op->results}) {
        for (const Type type : *types) {
          if (op->path == Path::builtin && type.format.is_float() && type.format.width == 16) {
            headers.insert(type.format == f16 ? "cuda_fp16.h" : "cuda_bf16.h");
          }
        }
      }
    }
  }
  std::string lines;
  for (const std::string_view header : headers) lines += fmt::format("#include <{}>\n", header);
  return lines;
}

std::string storage_type(Type type) {
  return type.words() > 1 ? fmt::format("Wide<{}>", type.words()) : fmt::format("u{}", storage_bits(type));
}

std::string CudaPrinter::type_for(Type type) const {
  if (type.words() > 1) return storage_type(type);
  return kernel_.path() == Path::builtin ? builtin_type(type) : fmt::format("u{}", register_bits(type));
}

void CudaPrinter::line(std::string_view statement) {
  text_.append(2 * depth_, ' ').append(statement).append("\n");
}

Value CudaPrinter::fresh(Type type) {
  if (type.words() > 1) declarations_.insert(std::string(wide_template));
  return {fmt::format("t{}", name_count_++), type};
}

Value CudaPrinter::defined(Type type, const std::string& expression) {
  Value value = fresh(type);
  line(fmt::format("{} {} = {};", type_for(type), value.text, expression));
  return value;
}

Value CudaPrinter::input_from(const std::string& stored, std::size_t number, Type type) {
  if (type.words() > 1) declarations_.insert(std::string(wide_template));
  Value value{kernel_.is_packed() ? fmt::format("in_{}", number) : fmt::format("in_{:c}", 'a' + number),
              type};
  line(fmt::format("{} {} = {};", type_for(type), value.text,
                   converted(stored, storage_type(type), type_for(type))));
  return value;
}

std::string CudaPrinter::stored(const Value& value) const {
  return converted(value.text, type_for(value.type), storage_type(value.type));
}

Value CudaPrinter::input(const InputPlace& place) {
  const std::string type = storage_type(place.type);
  std::string value = fmt::format("p{}", place.number);
  if (place.mode == InputMode::parameters) {
    parameters_ += fmt::format(", {} {}", type, value);
  } else if (place.mode == InputMode::vector) {
    const Split vector = vector_of(kernel_.inputs());
    if (place.number == 0)
      line(fmt::format("{} Vector v = *(const Vector*)(in + i * {});", vector_type(vector), vector.words()));
    value = fmt::format("({})v.lane[{}]", type, vector.count - 1 - place.number);
  } else {
    const bool is_constant = place.mode == InputMode::constant;
    if (is_constant)
      declarations_.insert(fmt::format("__constant__ u64 {}[{}];\n", constant_table, constant_table_words));
    value = fmt::format("*(const {}*){}", type,
                        slot(is_constant ? constant_table : "in", place.column, place.type));
  }
  return input_from(value, place.number, place.type);
}

void CudaPrinter::output(const Value& value, std::size_t column, OutputMode mode) {
  const std::string type = storage_type(value.type);
  const std::string place = fmt::format("({}*){}", type, slot("out", column, value.type));
  if (mode == OutputMode::store) {
    line(fmt::format("*{} = {};", place, stored(value)));
    return;
  }
  if (mode == OutputMode::call)
    declarations_.insert(
        "template <class T> __device__ __noinline__ void put(T* to, T value) { *to = value; }\n");
  line(fmt::format("{} r = {}, *to = {};", type, stored(value), place));
  line(stored_as(mode, value.type));
}

Value CudaPrinter::extra_output(OutputMode mode) {
  line(mode == OutputMode::crowded
           ? fmt::format(R"(u32 more; asm volatile("{}" : "=r"(more) : "r"(i), "r"(n));)", unrelated_logic)
           : R"(u32 more; asm("mov.u32 %0, %%smid;" : "=r"(more));)");
  return {"(u64)more", scalar(unsigned_format(64))};
}

Value CudaPrinter::constant(Type type, const std::vector<Bits>& words, bool is_immediate) {
  if (is_immediate) return {hex_of(words), type};
  if (type.words() == 1)
    return {converted(fmt::format("({}){}", storage_type(type), hex_of(words)), storage_type(type),
                      type_for(type)),
            type};
  declarations_.insert(std::string(wide_template));
  return {fmt::format("({}{{{{{:#x}}}}})", storage_type(type), fmt::join(words, ", ")), type};
}

Value CudaPrinter::reinterpreted(const Value& value, Type type) {
  return {converted(value.text, type_for(value.type), type_for(type)), type};
}

std::string CudaPrinter::inline_ptx_for(const Op& op, const Values& results, const Values& operands) const {
  std::vector<std::string> outputs;
  std::vector<std::string> inputs;
  std::array<std::vector<std::string>, 2> registers;
  const auto bind = [&](const Value& value, bool is_result) {
    registers.at(is_result ? 0 : 1).push_back(fmt::format("%{}", outputs.size() + inputs.size()));
    (is_result ? outputs : inputs)
        .push_back(
            fmt::format("\"{}{}\"({})", is_result ? "=" : "", constraint(type_for(value.type)), value.text));
  };
  for (const Value& result : results) bind(result, true);
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (std::cmp_equal(i, op.immediate))
      registers[1].push_back(operands[i].text);
    else
      bind(operands[i], false);
  }
  return inline_ptx(ptx_code(op, registers[0], registers[1]),
                    fmt::format("{} : {}", fmt::join(outputs, ", "), fmt::join(inputs, ", ")));
}

Values CudaPrinter::call(const Op& op, const Values& operands) {
  declarations_.insert(op.declaration);
  Values results;
  std::string statement;
  for (const Type type : op.results)
    statement += fmt::format("{} {}; ", type_for(type), results.emplace_back(fresh(type)).text);
  line(statement + (op.path == Path::inline_asm && !op.wraps_ptx ? inline_ptx_for(op, results, operands)
                                                                 : filled_in(op.code, results, operands)));
  return results;
}

Value CudaPrinter::variable(Type type) {
  Value value = fresh(type);
  line(fmt::format("{} {};", type_for(type), value.text));
  return value;
}

void CudaPrinter::assign(const Value& variable, const Value& value) {
  line(fmt::format("{} = {};", variable.text, value.text));
}

Value CudaPrinter::read(const Value& variable) { return defined(variable.type, variable.text); }

void CudaPrinter::begin_if(const Value& condition) {
  line(fmt::format("if ({}) {{", condition.text));
  ++depth_;
}

void CudaPrinter::begin_else() {
  --depth_;
  line("} else {");
  ++depth_;
}

void CudaPrinter::end_if() {
  --depth_;
  line("}");
}

void CudaPrinter::begin_loop() {
  line(fmt::format("for (int {0} = 1;; ++{0}) {{", counters_.emplace_back(fresh(scalar(s32)).text)));
  ++depth_;
}

void CudaPrinter::end_loop(const Value& goes_on, int max_trips) {
  line(fmt::format("if ({} == {} || !{}) break;", counters_.back(), max_trips, goes_on.text));
  counters_.pop_back();
  end_if();
}

void CudaPrinter::declare(Space space, std::size_t column) {
  declarations_.insert(fmt::format("union Memory {{ u8 b8[{}]; u16 b16[{}]; u32 b32[{}]; u64 b64[{}]; }};\n",
                                   scratch_bytes, scratch_bytes / 2, scratch_bytes / 4, scratch_bytes / 8));
  if (space == Space::local) line("Memory local_memory;");
  if (space == Space::shared)
    line(fmt::format("__shared__ Memory of_block[{}]; Memory& shared_memory = of_block[threadIdx.x];",
                     threads_per_block));
  if (space == Space::global)
    line(fmt::format("Memory& global_memory = *(Memory*){};",
                     slot("out", column, kernel_.output_types().back())));
}

Value CudaPrinter::load(const Access& access) { return defined(access.type, place_of(access)); }

void CudaPrinter::store(const Access& access, const Value& value) {
  line(fmt::format("{} = {};", place_of(access), value.text));
}

}  // namespace intrincheck
