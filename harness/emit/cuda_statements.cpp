#include "harness/emit/cuda_statements.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/ptx/syntax.hpp"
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

const std::string_view cuda_prelude =
    "typedef unsigned char u8; typedef unsigned short u16; typedef unsigned u32; typedef unsigned long long "
    "u64;\n"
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

std::string storage_type(Type word) { return fmt::format("u{}", storage_bits(word)); }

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
  if (path_ == Path::builtin) return builtin_type(type);
  // Inline PTX has no constraint for a byte.
  return type.width == 8 ? "u16" : storage_type(type);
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
  if (path_ == Path::inline_asm) {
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
                                    const std::vector<std::string>& operands) {
  std::string code = op.code;
  std::string before;
  std::string after;
  std::vector<std::string> outputs;
  std::vector<std::string> inputs;
  // A predicate or a byte goes through a register that the statement declares itself.
  const auto bind = [&](const std::string& placeholder, Type type, bool is_result) {
    const std::size_t number = outputs.size() + inputs.size();
    std::string name = fmt::format("%{}", number);
    if (type.format == pred) {
      before += fmt::format(".reg .pred p{}; ", number);
      (is_result ? after : before) += is_result ? fmt::format(" selp.u32 %{0}, 1, 0, p{0};", number)
                                                : fmt::format("setp.ne.u32 p{0}, %{0}, 0; ", number);
      name = fmt::format("p{}", number);
    } else if (type.width == 8) {
      before += fmt::format(".reg .b8 byte{}; ", number);
      (is_result ? after : before) += is_result ? fmt::format(" cvt.u16.u8 %{0}, byte{0};", number)
                                                : fmt::format("cvt.u8.u16 byte{0}, %{0}; ", number);
      name = fmt::format("byte{}", number);
    }
    code = replace_all(code, placeholder, name);
  };
  for (std::size_t i = 0; i < results.size(); ++i) {
    bind(fmt::format("@{}", i), op.results[i], true);
    outputs.push_back(fmt::format("\"={}\"({})", constraint(results[i].type), results[i].text));
  }
  for (std::size_t i = 0; i < operands.size(); ++i) {
    if (std::cmp_equal(i, op.immediate)) {
      code = replace_all(code, fmt::format("${}", i), operands[i]);
      continue;
    }
    bind(fmt::format("${}", i), op.operands[i], false);
    inputs.push_back(fmt::format("\"{}\"({})", constraint(type_for(op.operands[i])), operands[i]));
  }
  code = before + code + after;
  if (contains(code, ".reg")) code = "{ " + code + " }";
  text_ += fmt::format(" asm volatile(\"{} {}\" : {} : {});\n", ptx::marker, code, fmt::join(outputs, ", "),
                       fmt::join(inputs, ", "));
}

}  // namespace intrincheck
