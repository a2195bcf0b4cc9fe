// Programs as LLVM IR. Pointers are typed, which every release from 14 on reads.
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/emit/source.hpp"
#include "harness/op/ir_types.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

struct Value {
  std::string name;
  Type type;
};

/// The type that holds a value in memory.
Type stored_type(Type type) {
  return type.format == pred ? packed(unsigned_format(type.lanes == 1 ? 32 : 8), type.lanes) : type;
}

std::string lane_literal(Format format, const std::vector<Bits>& words, int position) {
  const auto word = [&](std::size_t number) { return number < words.size() ? words[number] : 0; };
  const std::size_t first = position / 64;
  if (format.width > 64) return fmt::format("u0x{:016X}{:016X}", word(first + 1), word(first));
  const Bits bits = (word(first) >> (position % 64)) & low_mask(format.width);
  if (!format.is_float()) return std::to_string(bits);
  return fmt::format("bitcast (i{} {} to {})", format.width, bits, ir_type(scalar(format)));
}

std::string literal(Type type, const std::vector<Bits>& words) {
  if (type.lanes == 1) return lane_literal(type.format, words, 0);
  std::vector<std::string> lanes(type.lanes);
  for (int lane = 0; lane < type.lanes; ++lane)
    lanes[lane] = ir_type(type.lane()) + " " + lane_literal(type.format, words, lane * type.stride());
  return fmt::format("<{}>", fmt::join(lanes, ", "));
}

class Kernel {
 public:
  Kernel(const Program& program, std::size_t position) {
    std::set<std::string_view> attributes;
    for (const Op* op : program.ops()) attributes.insert(op->attributes);
    text_ = fmt::format("define ptx_kernel void @{}(i64* %in, i64* %out) {} {{\n", kernel_name(position),
                        fmt::join(attributes, " "));
    for (const char* name : {"tid", "ntid", "ctaid", "nctaid"})
      line(fmt::format("%{0} = call i32 @llvm.nvvm.read.ptx.sreg.{0}.x()", name));
    line("%n = mul i32 %nctaid, %ntid");
    line("%first = mul i32 %ctaid, %ntid");
    line("%i = add i32 %first, %tid");

    for_each_slot("%in", program.inputs(), [this](const std::string& slot, Type type) {
      input_slots_.push_back(slot);
      const Type stored = stored_type(type);
      const Value loaded{assign(fmt::format("load {}, {}", ir_type(stored), pointer(slot, stored))), stored};
      inputs_.push_back(type.format == pred ? cast("trunc", loaded, type) : loaded);
    });
    for_each_slot("%out", program.results(),
                  [this](const std::string& slot, Type) { result_slots_.push_back(slot); });
    const std::vector<Value> results = values_of(program.root());
    for (std::size_t r = 0; r < results.size() && !contains(program.op().code, "&out"); ++r) {
      const Value stored = in_memory(results[r]);
      line(fmt::format("store {} {}, {}", ir_type(stored.type), stored.name,
                       pointer(result_slots_[r], stored.type)));
    }
    text_ += "  ret void\n}\n";
  }

  const std::string& text() const { return text_; }

 private:
  void line(const std::string& statement) { text_ += "  " + statement + "\n"; }
  std::string fresh() { return fmt::format("%v{}", count_++); }
  std::string assign(const std::string& instruction) {
    std::string name = fresh();
    line(name + " = " + instruction);
    return name;
  }
  Value cast(std::string_view opcode, const Value& value, Type to) {
    return {assign(fmt::format("{} {} {} to {}", opcode, ir_type(value.type), value.name, ir_type(to))), to};
  }
  Value in_memory(const Value& value) {
    return value.type.format == pred ? cast("zext", value, stored_type(value.type)) : value;
  }

  /// A typed pointer to a slot, with the alignment that the slot has.
  std::string pointer(const std::string& slot, Type type) {
    const std::string name = assign(fmt::format("bitcast i64* {} to {}*", slot, ir_type(type)));
    return fmt::format("{}* {}, align {}", ir_type(type), name, std::min(type.width / 8, 16));
  }

  template <class Each>
  void for_each_slot(std::string_view base, const std::vector<Type>& types, Each each) {
    int column = 0;
    for (const Type type : types) {
      const std::string start = assign(fmt::format("mul i32 %n, {}", column));
      const std::string own = assign(fmt::format("mul i32 %i, {}", type.words()));
      const std::string offset = assign(fmt::format("add i32 {}, {}", start, own));
      each(assign(fmt::format("getelementptr i64, i64* {}, i32 {}", base, offset)), type);
      column += type.words();
    }
  }

  /// The same bits as another type of the same width.
  std::string reinterpreted(const Value& value, Type to) {
    if (ir_type(value.type) == ir_type(to)) return value.name;
    const Value bits = cast("bitcast", in_memory(value), stored_type(to));
    return to.format == pred ? cast("trunc", bits, to).name : bits.name;
  }

  std::vector<Value> values_of(const Expression& call) {
    const std::string key = text_of(call);
    if (const auto found = computed_.find(key); found != computed_.end()) return found->second;
    const Op& op = *call.op;
    std::string code =
        replace_all(replace_all(op.code, "#", fresh().substr(1) + "."), "&out", result_slots_.front());
    for (std::size_t i = 0; i < call.arguments.size(); ++i) {
      const Expression& argument = call.arguments[i];
      std::string operand;
      if (argument.is_input()) {
        operand = reinterpreted(inputs_.at(argument.input), op.operands[i]);
        code = replace_all(code, fmt::format("&{}", i), input_slots_.at(argument.input));
      } else {
        operand = argument.is_call() ? reinterpreted(values_of(argument).front(), op.operands[i])
                                     : literal(op.operands[i], argument.constant);
      }
      code = replace_all(code, fmt::format("${}", i), operand);
    }
    std::vector<Value> results;
    for (const Type type : op.results) {
      results.push_back({fresh(), type});
      code = replace_all(code, fmt::format("@{}", results.size() - 1), results.back().name);
    }
    line(replace_all(code, "\n", "\n  "));
    return computed_[key] = results;
  }

  std::string text_;
  int count_ = 0;
  std::vector<Value> inputs_;
  std::vector<std::string> input_slots_;
  std::vector<std::string> result_slots_;
  std::map<std::string, std::vector<Value>> computed_;
};

}  // namespace

Source emit_llvm(std::span<const Program* const> programs) {
  std::set<std::string> declarations;
  for (const char* name : {"tid", "ntid", "ctaid", "nctaid"})
    declarations.insert(fmt::format("declare i32 @llvm.nvvm.read.ptx.sreg.{}.x()", name));
  for (const Program* program : programs) {
    for (const Op* op : program->ops()) declarations.insert(op->declaration);
  }
  Source source;
  source.text = fmt::format("target triple = \"nvptx64-nvidia-cuda\"\n{}\n", fmt::join(declarations, "\n"));
  for (std::size_t i = 0; i < programs.size(); ++i) {
    source.mark();
    source.text += Kernel(*programs[i], i).text();
  }
  source.mark();
  // llc names its target only in a module that has a function.
  if (programs.empty()) source.text += "define ptx_kernel void @nothing() {\n  ret void\n}\n";
  return source;
}

}  // namespace intrincheck
