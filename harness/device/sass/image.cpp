#include "harness/device/sass/image.hpp"

#include <algorithm>
#include <cstring>

#include <fmt/format.h>

#include "harness/device/device.hpp"
#include "harness/device/sass/emitter.hpp"
#include "harness/emit/source.hpp"

namespace intrincheck::sass {
namespace {

using machine::Region;
using machine::start_of_region;

// Attributes of .nv.info, and types of relocation.
constexpr std::uint8_t parameter_bank = 0x0a;
constexpr std::uint8_t parameter = 0x17;
constexpr std::array<std::uint8_t, 3> stack_sizes{0x11, 0x12, 0x23};
constexpr std::uint32_t whole_address = 2;
constexpr std::uint32_t low_immediate = 56;
constexpr std::uint32_t high_immediate = 57;

constexpr std::size_t variable_alignment = 256;
constexpr std::size_t bank_limit = std::size_t{1} << 16U;

/// Where the driver puts things in constant bank 0, from what ptxas reads there.
struct FirstBank {
  /// Three words each.
  std::size_t block_size;
  std::size_t grid_size;
  std::optional<std::size_t> shared_window;
  std::size_t local_window;
  std::size_t stack_pointer;
  /// Only instructions that access memory take it, to learn how to cache.
  std::optional<std::size_t> descriptor;
};

FirstBank first_bank_of(Arch arch) {
  if (arch >= sm(100)) return {0x360, 0x370, std::nullopt, 0x2f8, 0x37c, 0x358};
  if (arch >= sm(90)) return {0, 0xc, std::nullopt, 0x20, 0x28, 0x208};
  return {0, 0xc, 0x18, 0x20, 0x28, arch >= sm(80) ? std::optional(0x118) : std::nullopt};
}

/// Initialised variables come first.
std::size_t start_of_zeroed(const Cubin& cubin) {
  return (cubin.section(".nv.global.init").size + variable_alignment - 1) / variable_alignment *
         variable_alignment;
}

}  // namespace

Image::Image(std::string cubin)
    : bytes_(std::move(cubin)), cubin_(bytes_), addresses_(cubin_.section(".nv.constant4").bytes) {
  for (const std::uint8_t attribute : stack_sizes) {
    for (const std::vector<std::uint32_t>& record : cubin_.attributes(".nv.info", attribute))
      stack_size_ = std::max<std::size_t>(stack_size_, record.size() == 2 ? (record[1] + 15U) & ~15U : 0);
  }
  for (const Cubin::Symbol& symbol :
       cubin_.section(".nv.constant3").size > 0 ? cubin_.symbols() : std::vector<Cubin::Symbol>()) {
    if (symbol.name == constant_table) table_ = start_of_region(bank_region(3)) + symbol.offset;
  }
  for (const Cubin::Relocation& each : cubin_.relocations_of(".nv.constant4")) {
    const Bits address = each.type == whole_address ? address_of(each).value_or(0) : 0;
    if (each.offset < addresses_.size() && each.offset + sizeof address <= addresses_.size())
      std::memcpy(&addresses_[each.offset], &address, sizeof address);
  }
}

std::optional<Bits> Image::address_of(const Cubin::Relocation& relocation) const {
  const std::string_view section = relocation.symbol.section;
  if (!section.starts_with(".nv.global")) return std::nullopt;
  return start_of_region(global_region) + (section == ".nv.global" ? start_of_zeroed(cubin_) : 0) +
         relocation.symbol.offset + relocation.addend;
}

std::vector<std::string_view> Image::kernels() const {
  constexpr std::string_view lead = ".text.";
  std::vector<std::string_view> names;
  for (const Cubin::Section& section : cubin_.sections()) {
    if (section.name.starts_with(lead)) names.push_back(section.name.substr(lead.size()));
  }
  return names;
}

std::vector<InstructionWord> Image::code_of(std::string_view kernel) const {
  std::vector<InstructionWord> code = cubin_.code_of(kernel);
  for (const Cubin::Relocation& each : cubin_.relocations_of(".text." + std::string(kernel))) {
    const Bits address = address_of(each).value_or(0);
    if (each.offset / sizeof(InstructionWord) < code.size())
      code[each.offset / sizeof(InstructionWord)][0] |=
          each.type == low_immediate ? address << 32U : address & ~low_mask(32);
  }
  return code;
}

void Image::add_first_bank(machine::Kernel& kernel, const std::string& name) {
  const auto where = cubin_.attributes(".nv.info." + name, parameter_bank);
  if (where.size() != 1 || where.front().size() != 2)
    throw CannotRun("the evaluator cannot find the kernel's parameters");
  const std::size_t first_parameter = where.front()[1] & 0xffffU;
  // ptxas loads a whole word for a narrower parameter.
  const std::size_t size = (first_parameter + (where.front()[1] >> 16U) + 15) / 16 * 16;
  const Bits start = start_of_region(bank_region(0));
  for (const std::vector<std::uint32_t>& record : cubin_.attributes(".nv.info." + name, parameter)) {
    if (record.size() != 3) throw CannotRun("the evaluator cannot read the kernel's parameters");
    const std::size_t ordinal = record[1] & 0xffffU;
    kernel.parameters.resize(std::max(kernel.parameters.size(), ordinal + 1));
    kernel.parameters[ordinal] = {start + first_parameter + (record[1] >> 16U), record[2] >> 18U};
  }

  const FirstBank layout = first_bank_of(arch());
  std::string& bytes = first_banks_.emplace_back(std::max(first_parameter, layout.stack_pointer + 4), '\0');
  bytes.resize(std::max(bytes.size(), size), static_cast<char>(poison));
  Region& bank = kernel.regions[bank_region(0)];
  bank.size = size;
  bank.owner = Region::Owner::block;
  bank.initial = bytes;
  bank.known.assign(bytes.size() / 4, false);
  std::fill(bank.known.begin() + static_cast<std::ptrdiff_t>(first_parameter / 4), bank.known.end(), true);
  const auto put = [&](std::optional<std::size_t> offset, auto value) {
    for (std::size_t at = 0; offset && at < sizeof value; at += 4) bank.known.at((*offset + at) / 4) = true;
    if (offset) std::memcpy(&bytes[*offset], &value, sizeof value);
  };
  for (const std::size_t size_at : {layout.block_size, layout.grid_size})
    put(size_at, std::array<std::uint32_t, 3>{1, 1, 1});
  put(layout.shared_window, start_of_region(machine::shared_region));
  put(layout.local_window, start_of_region(machine::local_region));
  put(layout.stack_pointer, std::uint32_t{});
  kernel.stack_pointer = start + layout.stack_pointer;
  put(layout.descriptor, Bits{0});
  kernel.dimensions = {{start + layout.block_size, machine::Special::block_size},
                       {start + layout.grid_size, machine::Special::block_count}};
}

machine::Kernel Image::frame_of(const std::string& kernel) {
  for (const Cubin::Relocation& each : cubin_.relocations_of(".text." + kernel)) {
    if (!address_of(each) || (each.type != low_immediate && each.type != high_immediate))
      throw CannotRun(fmt::format("the evaluator does not know relocations of type {}", each.type));
  }
  machine::Kernel frame{.table = table_,
                        .register_name = [](machine::Register each) { return name_of(each); }};
  std::vector<Region>& regions = frame.regions;
  regions.resize(bank_region(bank_count));
  regions[machine::shared_region] = {.name = "shared memory",
                                     .size = cubin_.section(".nv.shared." + kernel).size,
                                     .owner = Region::Owner::block,
                                     .starts_unset = true};
  regions[machine::local_region] = {
      .name = "local memory", .size = stack_size_, .owner = Region::Owner::thread, .starts_unset = true};
  regions[global_region] = {.size = start_of_zeroed(cubin_) + cubin_.section(".nv.global").size,
                            .initial = cubin_.section(".nv.global.init").bytes};
  for (std::size_t bank = 0; bank < bank_count; ++bank) {
    // A bank is a kernel's own or the module's. ptxas uses none beyond the fifth.
    const std::string name = bank <= 4 ? ".nv.constant" + std::to_string(bank) : "";
    Cubin::Section section = name.empty() ? Cubin::Section{} : cubin_.section(name + "." + kernel);
    if (section.size == 0 && !name.empty()) section = cubin_.section(name);
    regions[bank_region(bank)] = {.name = fmt::format("c[{:#x}]", bank),
                                  .size = std::min(section.size, bank_limit),
                                  .initial = bank == 4 ? addresses_ : section.bytes,
                                  .is_constant_bank = true};
  }
  add_first_bank(frame, kernel);
  return frame;
}

}  // namespace intrincheck::sass
