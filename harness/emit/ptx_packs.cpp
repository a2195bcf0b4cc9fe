// Many programs to a kernel, written straight in PTX. That takes a fifth of the time that a kernel each does.
#include <map>

#include <fmt/format.h>

#include "harness/emit/ptx_code.hpp"
#include "harness/emit/source.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

constexpr std::size_t column_bytes = pack_cases * sizeof(Bits);

/// Each program has its own loads, and its store keeps the assembler from mixing it with the next.
class Pack {
 public:
  explicit Pack(std::string& text) : text_(text) {}

  void add(const Program& program) {
    inputs_.clear();
    computed_.clear();
    for (const Type type : program.inputs()) {
      const std::string& name = inputs_.emplace_back(declare(type));
      fmt::format_to(end(), "ld.global.u{} {}, [%from+{}]; ", storage_bits(type), name,
                     loaded_++ * column_bytes);
    }
    const std::vector<std::string> results = values_of(program.root());
    for (std::size_t r = 0; r < results.size(); ++r) {
      fmt::format_to(end(), "st.global.u{} [%to+{}], {};\n", storage_bits(program.results()[r]),
                     stored_++ * column_bytes, results[r]);
    }
  }

 private:
  std::back_insert_iterator<std::string> end() { return std::back_inserter(text_); }

  std::string declare(Type type) {
    std::string name = fmt::format("%v{}", registers_++);
    fmt::format_to(end(), ".reg .b{} {}; ", register_bits(type), name);
    return name;
  }

  std::string operand_for(const Expression& argument, Type type) {
    if (argument.is_input()) return inputs_.at(argument.input);
    if (argument.is_call()) return values_of(argument).front();
    std::string name = declare(type);
    fmt::format_to(end(), "mov.b{} {}, {}; ", register_bits(type), name, text_of(argument));
    return name;
  }

  std::vector<std::string> values_of(const Expression& call) {
    const std::string key = text_of(call);
    if (const auto found = computed_.find(key); found != computed_.end()) return found->second;
    const Op& op = *call.op;
    std::vector<std::string> operands;
    for (const Expression& argument : call.arguments) {
      const std::size_t i = operands.size();
      operands.push_back(std::cmp_equal(i, op.immediate) ? text_of(argument)
                                                         : operand_for(argument, op.operands[i]));
    }
    std::vector<std::string> results;
    results.reserve(op.results.size());
    for (const Type type : op.results) results.push_back(declare(type));
    text_ += ptx_code(op, results, operands) + "\n";
    return computed_[key] = results;
  }

  std::string& text_;
  std::size_t loaded_ = 0;
  std::size_t stored_ = 0;
  int registers_ = 0;
  std::vector<std::string> inputs_;
  std::map<std::string, std::vector<std::string>> computed_;
};

/// The statements of the kernel that starts with the nth program, after %from and %to hold its parameters.
std::string pack_body(std::span<const Program* const> programs, std::size_t first) {
  std::string text =
      ".reg .b32 %i, %block, %size;\n"
      "mov.u32 %i, %tid.x; mov.u32 %block, %ctaid.x; mov.u32 %size, %ntid.x; mad.lo.u32 %i, %block, %size, "
      "%i;\n"
      "cvta.to.global.u64 %from, %from; mad.wide.u32 %from, %i, 8, %from;\n"
      "cvta.to.global.u64 %to, %to; mad.wide.u32 %to, %i, 8, %to;\n";
  Pack pack(text);
  for (const Program* program : programs.subspan(first, std::min(pack_size, programs.size() - first)))
    pack.add(*program);
  return text;
}

}  // namespace

std::string emit_packs(std::span<const Program* const> programs, std::string_view version,
                       std::string_view target) {
  std::string text = fmt::format(".version {}\n.target {}\n.address_size 64\n", version, target);
  for (std::size_t first = 0; first < programs.size(); first += pack_size) {
    text += fmt::format(
        ".visible .entry {}(.param .u64 in, .param .u64 out) {{\n"
        ".reg .b64 %from, %to; ld.param.u64 %from, [in]; ld.param.u64 %to, [out];\n{}ret;\n}}\n",
        kernel_name(first / pack_size), pack_body(programs, first));
  }
  return text;
}

std::string emit_packs_in_cuda(std::span<const Program* const> programs) {
  std::string text;
  for (std::size_t first = 0; first < programs.size(); first += pack_size) {
    text += fmt::format(
        "extern \"C\" __global__ void {}(const void* in, void* out) {{\n"
        "  asm volatile(R\"({{ .reg .b64 %%from, %%to; mov.b64 %%from, %0; mov.b64 %%to, %1;\n{}}})\"\n"
        "    :: \"l\"(in), \"l\"(out) : \"memory\");\n}}\n",
        kernel_name(first / pack_size), replace_all(pack_body(programs, first), "%", "%%"));
  }
  return text;
}

}  // namespace intrincheck
