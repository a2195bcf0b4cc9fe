// Kernels written straight in PTX.
#include <fmt/format.h>

#include "harness/emit/lowering.hpp"
#include "harness/emit/ptx_code.hpp"
#include "harness/emit/source.hpp"
#include "harness/kernel/text.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

constexpr std::size_t column_bytes = packed_cases * sizeof(Bits);

/// Takes %from and %to for the kernel's parameters. A packed kernel has only plain loads and stores.
class PtxPrinter final : public Printer {
 public:
  std::string text =
      ".reg .b32 %i, %block, %size;\n"
      "mov.u32 %i, %tid.x; mov.u32 %block, %ctaid.x; mov.u32 %size, %ntid.x; mad.lo.u32 %i, %block, %size, "
      "%i;\n"
      "cvta.to.global.u64 %from, %from; mad.wide.u32 %from, %i, 8, %from;\n"
      "cvta.to.global.u64 %to, %to; mad.wide.u32 %to, %i, 8, %to;\n";

  Value input(const InputPlace& place) override {
    Value value = variable(place.type);
    print("ld.global.u{} {}, [%from+{}]; ", storage_bits(place.type), value.text,
          place.column * column_bytes);
    return value;
  }

  void output(const Value& value, std::size_t column, OutputMode /*mode*/) override {
    print("st.global.u{} [%to+{}], {};\n", storage_bits(value.type), column * column_bytes, value.text);
  }

  Value extra_output(OutputMode /*mode*/) override {
    throw std::logic_error("a packed kernel has surroundings");
  }

  Value constant(Type type, const std::vector<Bits>& words, bool is_immediate) override {
    const Value literal{hex_of(words), type};
    return is_immediate ? literal : read(literal);
  }

  Value reinterpreted(const Value& value, Type type) override { return {value.text, type}; }

  Values call(const Op& op, const Values& operands) override {
    Values results;
    std::array<std::vector<std::string>, 2> registers;
    for (const Type type : op.results) registers[0].push_back(results.emplace_back(variable(type)).text);
    for (const Value& operand : operands) registers[1].push_back(operand.text);
    text.append(ptx_code(op, registers[0], registers[1])).append("\n");
    return results;
  }

  Value variable(Type type) override {
    Value value{fmt::format("%v{}", name_count_++), type};
    print(".reg .b{} {}; ", register_bits(type), value.text);
    return value;
  }

  void assign(const Value& variable, const Value& value) override {
    print("mov.b{} {}, {}; ", register_bits(variable.type), variable.text, value.text);
  }

  Value read(const Value& from) override {
    Value copy = variable(from.type);
    assign(copy, from);
    return copy;
  }

  void begin_if(const Value& condition) override {
    print(".reg .pred %p{0}; setp.eq.u32 %p{0}, {1}, 0; @%p{0} bra ELSE{0};\n", open_block(), condition.text);
  }
  void begin_else() override { print("bra END{0};\nELSE{0}:\n", blocks_.back()); }
  void end_if() override { print("\nEND{}:\n", close_block()); }
  void begin_loop() override {
    print(".reg .b32 %trips{0}; mov.b32 %trips{0}, 0;\nLOOP{0}:\n", open_block());
  }

  void end_loop(const Value& goes_on, int max_trips) override {
    print(
        ".reg .pred %p{0}; add.u32 %trips{0}, %trips{0}, 1; setp.ne.u32 %p{0}, {1}, 0; "
        "setp.lt.and.u32 %p{0}, %trips{0}, {2}, %p{0}; @%p{0} bra LOOP{0};\n",
        close_block(), goes_on.text, max_trips);
  }

  void declare(Space space, std::size_t column) override {
    print(".reg .b64 %{}_base; ", name_of(space));
    if (space == Space::global) {
      print("mad.wide.u32 %global_base, %i, {}, %to; add.u64 %global_base, %global_base, {};\n",
            scratch_bytes - 8, column * column_bytes);
      return;
    }
    print(".{0} .align 8 .b8 {0}_memory[{1}]; mov.u64 %{0}_base, {0}_memory;\n", name_of(space),
          scratch_bytes * (space == Space::shared ? threads_per_block : 1));
    if (space == Space::shared)
      print(
          ".reg .b32 %thread; mov.u32 %thread, %tid.x; mad.wide.u32 %shared_base, %thread, {}, "
          "%shared_base;\n",
          scratch_bytes);
  }

  Value load(const Access& access) override {
    const std::string address = address_of(access);
    Value value = variable(access.type);
    print("ld.{}.u{} {}, [{}];\n", name_of(access.space), access.type.width, value.text, address);
    return value;
  }

  void store(const Access& access, const Value& value) override {
    print("st.{}.u{} [{}], {};\n", name_of(access.space), access.type.width, address_of(access), value.text);
  }

 private:
  template <class... Arguments>
  void print(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    fmt::format_to(std::back_inserter(text), format, std::forward<Arguments>(arguments)...);
  }

  int open_block() { return blocks_.emplace_back(name_count_++); }
  int close_block() {
    const int number = blocks_.back();
    blocks_.pop_back();
    return number;
  }

  std::string address_of(const Access& access) {
    const std::string offset = variable(scalar(u32)).text;
    std::string address = variable(scalar(unsigned_format(64))).text;
    print("and.b32 {0}, {1}, {2}; mad.wide.u32 {3}, {0}, 1, %{4}_base; ", offset, access.offset.text,
          offset_mask(access.type), address, name_of(access.space));
    return address;
  }

  int name_count_ = 0;
  std::vector<int> blocks_;
};

std::string body_of(const Kernel& kernel) {
  PtxPrinter printer;
  lower(kernel, printer);
  return std::move(printer.text);
}

}  // namespace

Source emit_ptx(std::span<const Kernel* const> kernels, std::string_view version, std::string_view target) {
  std::vector<std::string> definitions;
  for (const Kernel* kernel : kernels) {
    definitions.push_back(
        fmt::format(".visible .entry {}(.param .u64 in, .param .u64 out) {{\n"
                    ".reg .b64 %from, %to; ld.param.u64 %from, [in]; ld.param.u64 %to, [out];\n{}ret;\n}}\n",
                    kernel_name(definitions.size()), body_of(*kernel)));
  }
  return {fmt::format(".version {}\n.target {}\n.address_size 64\n", version, target), definitions};
}

Source emit_ptx_in_cuda(std::span<const Kernel* const> kernels) {
  std::vector<std::string> definitions;
  for (const Kernel* kernel : kernels) {
    definitions.push_back(fmt::format(
        "extern \"C\" __global__ void {}(const void* in, void* out) {{\n"
        "  asm volatile(R\"({{ .reg .b64 %%from, %%to; mov.b64 %%from, %0; mov.b64 %%to, %1;\n{}}})\"\n"
        "    :: \"l\"(in), \"l\"(out) : \"memory\");\n}}\n",
        kernel_name(definitions.size()), replace_all(body_of(*kernel), "%", "%%")));
  }
  return {"", definitions};
}

}  // namespace intrincheck
