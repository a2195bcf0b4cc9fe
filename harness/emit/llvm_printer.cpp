// Kernels as LLVM IR. Pointers are typed, which every release from 14 on reads.
#include <algorithm>
#include <map>
#include <set>

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "harness/emit/lowering.hpp"
#include "harness/emit/source.hpp"
#include "harness/op/ir_types.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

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

class LlvmPrinter final : public Printer {
 public:
  /// Adds what the kernel needs outside itself to `declarations`.
  LlvmPrinter(const Kernel& kernel, std::set<std::string>& declarations, bool for_one_case)
      : kernel_(kernel), declarations_(declarations), for_one_case_(for_one_case) {
    if (!for_one_case) find_case();
  }

  std::string definition(std::size_t position) const {
    return fmt::format("define ptx_kernel void @{}(i64* %in, i64* %out{}) {} {{\n{}{}  ret void\n}}\n",
                       kernel_name(position), parameters_, fmt::join(attributes_, " "), allocations_, text_);
  }

  Value input(const InputPlace& place) override {
    Value value{fmt::format("%p{}", place.number), stored_type(place.type)};
    if (place.mode == InputMode::parameters) {
      parameters_ += fmt::format(", {} {}", ir_type(value.type), value.text);
    } else if (place.mode == InputMode::vector) {
      value = vector_lane(place.number, value.type);
    } else {
      if (place.number == 0) input_base_ = place.mode == InputMode::constant ? table_address() : "%in";
      last_input_slot_ = slot_in(input_base_, place.column, place.type.words());
      value = load_from(last_input_slot_, value.type);
    }
    return place.type.format == pred ? cast("trunc", value, place.type) : value;
  }

  void output(const Value& value, std::size_t column, OutputMode mode) override {
    if (column > 0 || !contains(kernel_.op().code, "&out"))
      deliver(value, slot_in("%out", column, value.type.words()), mode);
  }

  Value extra_output(OutputMode mode) override {
    if (mode == OutputMode::located) return {computed(special_register("smid")), scalar(u32)};
    const std::string thread = computed(special_register("tid.x"));
    const std::string count = computed(special_register("ntid.x"));
    return {computed(fmt::format(R"(call i32 asm sideeffect "{}", "=r,r,r"(i32 {}, i32 {}))",
                                 replace_all(unrelated_logic, "%", "$"), thread, count)),
            scalar(u32)};
  }

  Value constant(Type type, const std::vector<Bits>& words, bool /*is_immediate*/) override {
    return {literal(type, words), type};
  }

  Value reinterpreted(const Value& value, Type to) override {
    if (ir_type(value.type) == ir_type(to)) return {value.text, to};
    const Value bits = cast("bitcast", in_memory(value), stored_type(to));
    return to.format == pred ? cast("trunc", bits, to) : bits;
  }

  Values call(const Op& op, const Values& operands) override {
    attributes_.insert(op.attributes);
    declarations_.insert(op.declaration);
    std::string code = replace_all(op.code, "#", fresh().substr(1) + ".");
    if (op.takes_addresses)
      code = replace_all(replace_all(code, "&0", last_input_slot_), "&out",
                         slot_in("%out", 0, op.results.front().words()));
    Values results;
    for (const Type type : op.results) results.push_back({fresh(), type});
    line(replace_all(filled_in(code, results, operands), "\n", "\n  "));
    return results;
  }

  Value variable(Type type) override { return {allocated(ir_type(type)), type}; }

  void assign(const Value& variable, const Value& value) override {
    line(fmt::format("store {0} {1}, {0}* {2}", ir_type(variable.type), value.text, variable.text));
  }

  Value read(const Value& variable) override {
    return {computed(fmt::format("load {0}, {0}* {1}", ir_type(variable.type), variable.text)),
            variable.type};
  }

  void begin_if(const Value& condition) override {
    line(fmt::format("br i1 {1}, label %then{0}, label %else{0}\nthen{0}:", blocks_.emplace_back(count_++),
                     condition.text));
  }
  void begin_else() override { line(fmt::format("br label %end{0}\nelse{0}:", blocks_.back())); }

  void end_if() override {
    line(fmt::format("br label %end{0}\nend{0}:", blocks_.back()));
    blocks_.pop_back();
  }

  void begin_loop() override {
    const Value& trips = counters_.emplace_back(variable(scalar(u32)));
    assign(trips, {"0", trips.type});
    line(fmt::format("br label %loop{0}\nloop{0}:", blocks_.emplace_back(count_++)));
  }

  void end_loop(const Value& goes_on, int max_trips) override {
    const Value trips{computed(fmt::format("add i32 {}, 1", read(counters_.back()).text)), scalar(u32)};
    assign(counters_.back(), trips);
    const std::string has_more = computed(fmt::format("icmp ult i32 {}, {}", trips.text, max_trips));
    line(fmt::format("br i1 {1}, label %loop{0}, label %end{0}\nend{0}:", blocks_.back(),
                     computed(fmt::format("and i1 {}, {}", has_more, goes_on.text))));
    blocks_.pop_back();
    counters_.pop_back();
  }

  void declare(Space space, std::size_t column) override {
    const std::string own = fmt::format("[{} x i64]", scratch_bytes / 8);
    std::string start;
    if (space == Space::local) {
      start = fmt::format("{}* {}", own, allocated(own));
    } else if (space == Space::global) {
      start = "i64* " + slot_in("%out", column, scratch_bytes / 8);
    } else {
      const std::string all = fmt::format("[{} x {}]", threads_per_block, own);
      declarations_.insert(
          fmt::format("@shared_memory = internal addrspace(3) global {} undef, align 8", all));
      const std::string generic =
          computed(fmt::format("addrspacecast {0} addrspace(3)* @shared_memory to {0}*", all));
      start = own + "* " +
              computed(fmt::format("getelementptr {0}, {0}* {1}, i32 0, i32 {2}", all, generic,
                                   for_one_case_ ? "0" : "%tid"));
    }
    memory_[space] = computed(fmt::format("bitcast {} to i8*", start));
  }

  Value load(const Access& access) override { return read(place_of(access)); }
  void store(const Access& access, const Value& value) override { assign(place_of(access), value); }

 private:
  void line(const std::string& statement) { text_ += "  " + statement + "\n"; }
  std::string fresh() { return fmt::format("%v{}", count_++); }
  std::string computed(const std::string& instruction) {
    std::string name = fresh();
    line(name + " = " + instruction);
    return name;
  }
  Value cast(std::string_view opcode, const Value& value, Type to) {
    return {computed(fmt::format("{} {} {} to {}", opcode, ir_type(value.type), value.text, ir_type(to))),
            to};
  }
  Value in_memory(const Value& value) {
    return value.type.format == pred ? cast("zext", value, stored_type(value.type)) : value;
  }

  /// A typed pointer to a slot, with the alignment that the slot has.
  std::string pointer(const std::string& slot, Type type) {
    const std::string name = computed(fmt::format("bitcast i64* {} to {}*", slot, ir_type(type)));
    return fmt::format("{}* {}, align {}", ir_type(type), name, std::min(type.width / 8, 16));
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
  std::string slot_in(std::string_view base, std::size_t column, int words) {
    std::string offset = std::to_string(column);
    if (!for_one_case_) {
      const std::string start = computed(fmt::format("mul i32 %n, {}", column));
      offset = computed(fmt::format("add i32 {}, {}", start, computed(fmt::format("mul i32 %i, {}", words))));
    }
    return offset == "0" ? std::string(base)
                         : computed(fmt::format("getelementptr i64, i64* {}, i32 {}", base, offset));
  }

  void call_to_store(const Value& value, const std::string& slot) {
    const std::string type = ir_type(value.type);
    const std::string stored = ir_type(stored_type(value.type));
    const std::string name = "@put_" + ir_suffix(value.type);
    declarations_.insert(
        fmt::format("define void {0}(i64* %slot, {1} %value) noinline {{\n  %stored = {3} {1} %value to {2}\n"
                    "  %to = bitcast i64* %slot to {2}*\n  store {2} %stored, {2}* %to\n  ret void\n}}",
                    name, type, stored, type == stored ? "bitcast" : "zext"));
    line(fmt::format("call void {}(i64* {}, {} {})", name, slot, type, value.text));
  }

  /// The calls of nothing keep the arms apart.
  void branch_to_stores(const Value& bits, const std::string& slot) {
    const std::string type = ir_type(bits.type);
    const Bits sign = bits.type.format.sign_bit();
    const auto arm = [&](std::string_view label, std::string_view opcode, Bits mask) {
      line(fmt::format("{0}:\n  call void asm sideeffect \"// {0}\", \"\"()", label));
      store_to({computed(fmt::format("{} {} {}, {}", opcode, type, bits.text, mask)), bits.type}, slot);
      line("br label %joined");
    };
    line(fmt::format("br i1 {}, label %zero, label %other",
                     computed(fmt::format("icmp eq {} {}, 0", type, bits.text))));
    arm("zero", "and", 0);
    line("other:");
    line(fmt::format("br i1 {}, label %negative, label %positive",
                     computed(fmt::format("icmp slt {} {}, 0", type, bits.text))));
    arm("negative", "or", sign);
    arm("positive", "and", sign - 1);
    line("joined:");
  }

  void deliver(const Value& result, const std::string& slot, OutputMode mode) {
    if (mode == OutputMode::call) {
      call_to_store(result, slot);
      return;
    }
    const Value value = in_memory(result);
    if (mode == OutputMode::store) {
      store_to(value, slot);
      return;
    }
    const Type whole = scalar(unsigned_format(value.type.width));
    const Value bits = reinterpreted(value, whole);
    if (mode == OutputMode::branch) {
      branch_to_stores(bits, slot);
      return;
    }
    const Split parts = split_by(mode, whole);
    const Type part = scalar(unsigned_format(parts.bits));
    if (mode == OutputMode::vector) {
      store_to(cast("bitcast", bits, packed(part.format, parts.count)), slot);
      return;
    }
    const std::string start = computed(fmt::format("bitcast i64* {} to {}*", slot, ir_type(part)));
    for (int k = 0; k < parts.count; ++k) {
      const Value shifted{computed(fmt::format("lshr {} {}, {}", ir_type(whole), bits.text, k * parts.bits)),
                          whole};
      const std::string place =
          computed(fmt::format("getelementptr {0}, {0}* {1}, i32 {2}", ir_type(part), start, k));
      line(fmt::format("store volatile {0} {1}, {0}* {2}", ir_type(part), cast("trunc", shifted, part).text,
                       place));
    }
  }

  std::string allocated(const std::string& type) {
    std::string name = fresh();
    allocations_ += fmt::format("  {} = alloca {}\n", name, type);
    return name;
  }

  /// A pointer, as a variable is.
  Value place_of(const Access& access) {
    const std::string offset =
        computed(fmt::format("and i32 {}, {}", access.offset.text, offset_mask(access.type)));
    const std::string byte =
        computed(fmt::format("getelementptr i8, i8* {}, i32 {}", memory_.at(access.space), offset));
    return {computed(fmt::format("bitcast i8* {} to {}*", byte, ir_type(access.type))), access.type};
  }

  Value load_from(const std::string& slot, Type type) {
    return {computed(fmt::format("load {}, {}", ir_type(type), pointer(slot, type))), type};
  }

  void store_to(const Value& value, const std::string& slot) {
    line(fmt::format("store {} {}, {}", ir_type(value.type), value.text, pointer(slot, value.type)));
  }

  std::string table_address() {
    const std::string array = fmt::format("[{} x i64]", constant_table_words);
    declarations_.insert(
        fmt::format("@{} = addrspace(4) externally_initialized global {} zeroinitializer, align 16",
                    constant_table, array));
    const std::string start =
        computed(fmt::format("bitcast {} addrspace(4)* @{} to i64 addrspace(4)*", array, constant_table));
    return computed(fmt::format("addrspacecast i64 addrspace(4)* {} to i64*", start));
  }

  /// The lanes have the inputs' own type where those are alike.
  Value vector_lane(std::size_t number, Type stored) {
    const std::vector<Type>& types = kernel_.inputs();
    const Split shape = vector_of(types);
    if (number == 0) {
      const bool alike = stored.lanes == 1 && std::ranges::count(types, types.front()) == std::ssize(types);
      vector_ = load_from(slot_in("%in", 0, shape.words()),
                          packed(alike ? stored.format : unsigned_format(shape.bits), shape.count));
    }
    Value lane{computed(fmt::format("extractelement {} {}, i32 {}", ir_type(vector_.type), vector_.text,
                                    shape.count - 1 - number)),
               vector_.type.lane()};
    if (stored.width < shape.bits) lane = cast("trunc", lane, scalar(unsigned_format(stored.width)));
    return reinterpreted(lane, stored);
  }

  const Kernel& kernel_;
  std::set<std::string>& declarations_;
  bool for_one_case_;
  std::set<std::string_view> attributes_;
  std::string parameters_;
  std::string allocations_;
  std::string text_;
  int count_ = 0;
  std::string input_base_ = "%in";
  std::string last_input_slot_;
  Value vector_;
  std::vector<int> blocks_;
  Values counters_;
  /// Where each starts, as an i8*.
  std::map<Space, std::string> memory_;
};

}  // namespace

Source emit_llvm(std::span<const Kernel* const> kernels, bool for_one_case) {
  std::set<std::string> declarations;
  std::vector<std::string> definitions;
  for (const Kernel* kernel : kernels) {
    LlvmPrinter printer(*kernel, declarations, for_one_case);
    lower(*kernel, printer);
    definitions.push_back(printer.definition(definitions.size()));
  }
  declarations.erase("");
  Source source(fmt::format("target triple = \"nvptx64-nvidia-cuda\"\n{}\n", fmt::join(declarations, "\n")),
                definitions);
  // llc names its target only in a module that has a function.
  if (kernels.empty()) source.text += "define ptx_kernel void @nothing() {\n  ret void\n}\n";
  return source;
}

}  // namespace intrincheck
