// Programs as LLVM IR. Pointers are typed, which every release from 14 on reads.
#include <algorithm>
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
  /// Adds what the kernel needs outside itself to `declarations`.
  Kernel(const Program& program, std::size_t position, std::set<std::string>& declarations, bool for_one_case)
      : declarations_(declarations), for_one_case_(for_one_case) {
    std::set<std::string_view> attributes;
    for (const Op* op : program.ops()) {
      attributes.insert(op->attributes);
      declarations_.insert(op->declaration);
    }
    const auto [feed, drain] = program.surroundings();
    std::string parameters;
    for (std::size_t k = 0; feed == Feed::parameters && k < program.inputs().size(); ++k)
      parameters += fmt::format(", {} %p{}", ir_type(stored_type(program.inputs()[k])), k);
    text_ = fmt::format("define ptx_kernel void @{}(i64* %in, i64* %out{}) {} {{\n", kernel_name(position),
                        parameters, fmt::join(attributes, " "));
    if (!for_one_case) find_case();
    take_inputs(program.inputs(), feed);
    std::vector<Type> outputs = program.results();
    const bool adds_column = program.surroundings().adds_column();
    if (adds_column) outputs.push_back(scalar(u32));
    for_each_slot("%out", outputs, [this](const std::string& slot, Type) { result_slots_.push_back(slot); });
    std::vector<Value> results = values_of(program.root());
    if (adds_column) results.push_back({assign(special_register("smid")), scalar(u32)});
    for (std::size_t r = contains(program.op().code, "&out") ? 1 : 0; r < results.size(); ++r)
      deliver(results[r], result_slots_[r], r == 0 && !adds_column ? drain : Drain::store);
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
      each(slot_in(base, column, type.words()), type);
      column += type.words();
    }
  }

  std::string special_register(const std::string& name) {
    declarations_.insert(fmt::format("declare i32 @llvm.nvvm.read.ptx.sreg.{}()", name));
    return fmt::format("call i32 @llvm.nvvm.read.ptx.sreg.{}()", name);
  }

  void find_case() {
    for (const char* name : {"tid", "ntid", "ctaid", "nctaid"})
      line(fmt::format("%{} = {}", name, special_register(name + std::string(".x"))));
    line("%n = mul i32 %nctaid, %ntid");
    line("%first = mul i32 %ctaid, %ntid");
    line("%i = add i32 %first, %tid");
  }

  /// The address of this case's words in a column of a buffer.
  std::string slot_in(std::string_view base, int column, int words) {
    std::string offset = std::to_string(column);
    if (!for_one_case_) {
      const std::string start = assign(fmt::format("mul i32 %n, {}", column));
      offset = assign(fmt::format("add i32 {}, {}", start, assign(fmt::format("mul i32 %i, {}", words))));
    }
    return offset == "0" ? std::string(base)
                         : assign(fmt::format("getelementptr i64, i64* {}, i32 {}", base, offset));
  }

  Value load(const std::string& slot, Type type) {
    return {assign(fmt::format("load {}, {}", ir_type(type), pointer(slot, type))), type};
  }
  void store(const Value& value, const std::string& slot) {
    line(fmt::format("store {} {}, {}", ir_type(value.type), value.name, pointer(slot, value.type)));
  }

  /// The lanes have the inputs' own type where those are alike.
  std::vector<Value> vector_lanes(const std::vector<Type>& types) {
    const Split shape = vector_of(types);
    const Type first = stored_type(types.front());
    const bool alike = first.lanes == 1 && std::ranges::count(types, types.front()) == std::ssize(types);
    const Type type = packed(alike ? first.format : unsigned_format(shape.bits), shape.count);
    const Value vector = load(slot_in("%in", 0, shape.words()), type);
    std::vector<Value> values;
    for (const Type input : types) {
      const Type stored = stored_type(input);
      Value lane{assign(fmt::format("extractelement {} {}, i32 {}", ir_type(type), vector.name,
                                    shape.count - 1 - values.size())),
                 type.lane()};
      if (stored.width < shape.bits) lane = cast("trunc", lane, scalar(unsigned_format(stored.width)));
      values.push_back({reinterpreted(lane, stored), stored});
    }
    return values;
  }

  void take_inputs(const std::vector<Type>& types, Feed feed) {
    std::string base = "%in";
    if (feed == Feed::constant) {
      const std::string array = fmt::format("[{} x i64]", constant_table_words);
      declarations_.insert(
          fmt::format("@{} = addrspace(4) externally_initialized global {} zeroinitializer, align 16",
                      constant_table, array));
      const std::string start =
          assign(fmt::format("bitcast {} addrspace(4)* @{} to i64 addrspace(4)*", array, constant_table));
      base = assign(fmt::format("addrspacecast i64 addrspace(4)* {} to i64*", start));
    }
    if (feed == Feed::vector) {
      inputs_ = vector_lanes(types);
    } else if (feed == Feed::parameters) {
      for (const Type type : types)
        inputs_.push_back({fmt::format("%p{}", inputs_.size()), stored_type(type)});
    } else {
      for_each_slot(base, types, [this](const std::string& slot, Type type) {
        input_slots_.push_back(slot);
        inputs_.push_back(load(slot, stored_type(type)));
      });
    }
    for (std::size_t k = 0; k < types.size(); ++k) {
      if (types[k].format == pred) inputs_[k] = cast("trunc", inputs_[k], types[k]);
    }
  }

  void call_to_store(const Value& value, const std::string& slot) {
    const std::string type = ir_type(value.type);
    const std::string stored = ir_type(stored_type(value.type));
    const std::string name = "@put_" + ir_suffix(value.type);
    declarations_.insert(
        fmt::format("define void {0}(i64* %slot, {1} %value) noinline {{\n  %stored = {3} {1} %value to {2}\n"
                    "  %to = bitcast i64* %slot to {2}*\n  store {2} %stored, {2}* %to\n  ret void\n}}",
                    name, type, stored, type == stored ? "bitcast" : "zext"));
    line(fmt::format("call void {}(i64* {}, {} {})", name, slot, type, value.name));
  }

  /// The calls of nothing keep the arms apart.
  void branch_to_stores(const Value& bits, const std::string& slot) {
    const std::string type = ir_type(bits.type);
    const Bits sign = bits.type.format.sign_bit();
    const auto arm = [&](std::string_view label, std::string_view opcode, Bits mask) {
      line(fmt::format("{0}:\n  call void asm sideeffect \"// {0}\", \"\"()", label));
      store({assign(fmt::format("{} {} {}, {}", opcode, type, bits.name, mask)), bits.type}, slot);
      line("br label %joined");
    };
    line(fmt::format("br i1 {}, label %zero, label %other",
                     assign(fmt::format("icmp eq {} {}, 0", type, bits.name))));
    arm("zero", "and", 0);
    line("other:");
    line(fmt::format("br i1 {}, label %negative, label %positive",
                     assign(fmt::format("icmp slt {} {}, 0", type, bits.name))));
    arm("negative", "or", sign);
    arm("positive", "and", sign - 1);
    line("joined:");
  }

  void deliver(const Value& result, const std::string& slot, Drain drain) {
    if (drain == Drain::call) {
      call_to_store(result, slot);
      return;
    }
    const Value value = in_memory(result);
    if (drain == Drain::store) {
      store(value, slot);
      return;
    }
    const Type whole = scalar(unsigned_format(value.type.width));
    const Value bits{reinterpreted(value, whole), whole};
    if (drain == Drain::branch) {
      branch_to_stores(bits, slot);
      return;
    }
    const Split parts = split_by(drain, whole);
    const Type part = scalar(unsigned_format(parts.bits));
    if (drain == Drain::vector) {
      store(cast("bitcast", bits, packed(part.format, parts.count)), slot);
      return;
    }
    const std::string start = assign(fmt::format("bitcast i64* {} to {}*", slot, ir_type(part)));
    for (int k = 0; k < parts.count; ++k) {
      const Value shifted{assign(fmt::format("lshr {} {}, {}", ir_type(whole), bits.name, k * parts.bits)),
                          whole};
      const std::string place =
          assign(fmt::format("getelementptr {0}, {0}* {1}, i32 {2}", ir_type(part), start, k));
      line(fmt::format("store volatile {0} {1}, {0}* {2}", ir_type(part), cast("trunc", shifted, part).name,
                       place));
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
        if (!input_slots_.empty())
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

  std::set<std::string>& declarations_;
  bool for_one_case_;
  std::string text_;
  int count_ = 0;
  std::vector<Value> inputs_;
  std::vector<std::string> input_slots_;
  std::vector<std::string> result_slots_;
  std::map<std::string, std::vector<Value>> computed_;
};

}  // namespace

Source emit_llvm(std::span<const Program* const> programs, bool for_one_case) {
  std::set<std::string> declarations;
  std::vector<std::string> kernels;
  for (const Program* program : programs)
    kernels.push_back(Kernel(*program, kernels.size(), declarations, for_one_case).text());
  declarations.erase("");
  Source source;
  source.text = fmt::format("target triple = \"nvptx64-nvidia-cuda\"\n{}\n", fmt::join(declarations, "\n"));
  for (const std::string& kernel : kernels) {
    source.mark();
    source.text += kernel;
  }
  source.mark();
  // llc names its target only in a module that has a function.
  if (programs.empty()) source.text += "define ptx_kernel void @nothing() {\n  ret void\n}\n";
  return source;
}

}  // namespace intrincheck
