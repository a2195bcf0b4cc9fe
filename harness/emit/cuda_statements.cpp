#include "harness/emit/cuda_statements.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/emit/ptx_code.hpp"
#include "harness/op/table.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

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

}  // namespace

const std::string_view cuda_integers =
    "typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long long "
    "u64;\n";
const std::string_view cuda_bit_cast =
    "template <class T, class U> __device__ T as(U u) { static_assert(sizeof(T) == sizeof(U), \"\"); T t; "
    "memcpy((void*)&t, &u, sizeof t); return t; }\n";

std::string cuda_includes(std::span<const Program* const> programs) {
  std::set<std::string_view> headers;
  for (const Program* program : programs) {
    for (const Op* op : program->ops()) {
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

CudaStatements::CudaStatements(const Program& program, const std::vector<std::string>& inputs)
    : path_(program.path()) {
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    const Type type = program.inputs()[i];
    const Value& value = inputs_.emplace_back(Value{{static_cast<char>('a' + i)}, type_for(type)});
    text_ += fmt::format("  {} {} = {};\n", value.type, value.text,
                         converted(inputs[i], storage_type(type), value.type));
  }
  const std::vector<Value> values = values_of(program.root());
  for (std::size_t i = 0; i < values.size(); ++i) {
    results_.push_back(converted(values[i].text, values[i].type, storage_type(program.results()[i])));
  }
}

std::string CudaStatements::type_for(Type type) const {
  if (type.words() > 1) return storage_type(type);
  return path_ == Path::builtin ? builtin_type(type) : fmt::format("u{}", register_bits(type));
}

std::vector<CudaStatements::Value> CudaStatements::values_of(const Expression& call) {
  const std::string key = text_of(call);
  if (const auto found = computed_.find(key); found != computed_.end()) return found->second;

  const Op& op = *call.op;
  std::vector<std::string> operands;
  for (std::size_t i = 0; i < call.arguments.size(); ++i) {
    const Expression& argument = call.arguments[i];
    const std::string storage = storage_type(op.operands[i]);
    Value value{fmt::format("({}){}", storage, argument.constant.empty() ? "" : text_of(argument)), storage};
    if (argument.is_call()) value = values_of(argument).front();
    if (argument.is_input()) value = inputs_.at(argument.input);
    operands.push_back(std::cmp_equal(i, op.immediate)
                           ? text_of(argument)
                           : converted(value.text, value.type, type_for(op.operands[i])));
  }

  std::vector<Value> results;
  text_ += " ";
  for (const Type type : op.results) {
    const Value& result = results.emplace_back(Value{fmt::format("t{}", variable_count_++), type_for(type)});
    text_ += fmt::format(" {} {};", result.type, result.text);
  }
  if (path_ == Path::inline_asm && !op.wraps_ptx) {
    add_inline_ptx(op, results, operands);
  } else {
    std::string code = op.code;
    for (std::size_t i = 0; i < results.size(); ++i)
      code = replace_all(code, fmt::format("@{}", i), results[i].text);
    for (std::size_t i = 0; i < operands.size(); ++i)
      code = replace_all(code, fmt::format("${}", i), operands[i]);
    text_ += " " + code + "\n";
  }
  return computed_[key] = results;
}

void CudaStatements::add_inline_ptx(const Op& op, const std::vector<Value>& results,
                                    std::vector<std::string> operands) {
  std::vector<std::string> registers;
  std::vector<std::string> outputs;
  std::vector<std::string> inputs;
  for (const Value& result : results) {
    registers.push_back(fmt::format("%{}", outputs.size()));
    outputs.push_back(fmt::format("\"={}\"({})", constraint(result.type), result.text));
  }
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (std::cmp_equal(i, op.immediate)) continue;
    const std::string value = std::exchange(operands[i], fmt::format("%{}", outputs.size() + inputs.size()));
    inputs.push_back(fmt::format("\"{}\"({})", constraint(type_for(op.operands[i])), value));
  }
  text_ += " " +
           inline_ptx(ptx_code(op, registers, operands),
                      fmt::format("{} : {}", fmt::join(outputs, ", "), fmt::join(inputs, ", "))) +
           "\n";
}

}  // namespace intrincheck
