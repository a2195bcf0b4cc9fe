// How cases lie in a kernel's buffers. docs/kernels.md gives the convention.
#include "harness/device/device.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include <fmt/format.h>

#include "harness/support/parallel.hpp"

namespace intrincheck {
namespace {

constexpr std::array<std::string_view, 6> execution_names{"", "recorded", "model", "sass", "native", "jit"};

/// Calls `each` with a column, where its first case lies, and how far apart its cases lie. The words of a
/// wide value lie together.
template <class Each>
void for_each_word(std::span<const Type> types, std::size_t cases, Each each) {
  std::size_t column = 0;
  for (const Type type : types) {
    const std::size_t words = type.words();
    for (std::size_t word = 0; word < words; ++word) each(column + word, (column * cases) + word, words);
    column += words;
  }
}

[[noreturn]] void no_sweeps() { throw CannotRun("only a GPU runs sweeps"); }

/// `count` rows from `first` on, of which those past the end repeat the last.
Columns part_of(const Rows& rows, std::size_t first, std::size_t count) {
  Columns part;
  for (const auto column : rows.columns) {
    const auto own = column.subspan(first, std::min(count, rows.count - first));
    part.emplace_back(own.begin(), own.end()).resize(count, own.back());
  }
  return part;
}

Columns results_in(std::span<const Bits> buffer, const Kernel& kernel, std::size_t cases) {
  const std::vector<Type> types = kernel.output_types();
  std::vector<Bits> masks;
  for (const Type type : types) masks.insert(masks.end(), type.words(), low_mask(storage_bits(type.word())));
  Columns results(words_in(kernel.results()) + (kernel.surroundings().output == OutputMode::located ? 1 : 0),
                  Column(cases));
  for_each_word(types, cases, [&](std::size_t column, std::size_t start, std::size_t stride) {
    if (kernel.has_parameters()) std::tie(start, stride) = std::pair(column, masks.size());
    for (std::size_t row = 0; column < results.size() && row < cases; ++row)
      results[column][row] = buffer[start + (row * stride)] & masks[column];
  });
  return results;
}

}  // namespace

std::string_view name_of(Execution execution) {
  return execution_names.at(static_cast<std::size_t>(execution));
}

std::optional<Execution> parse_execution(std::string_view name) {
  const auto* const found = std::ranges::find(execution_names, name);
  return found == execution_names.end()
             ? std::nullopt
             : std::optional(static_cast<Execution>(found - execution_names.begin()));
}

Execution DeviceInfo::execution(Arch target, bool has_cubin) const {
  if (!arch) return can.runs_machine_code ? Execution::sass : Execution::model;
  return arch == target && has_cubin ? Execution::native : Execution::jit;
}

std::string DeviceInfo::obstacle(Target target) const {
  if (arch && !target.runs_on(*arch))
    return fmt::format("this {} GPU cannot run code for {}", name_of(*arch), target.name());
  return "";
}

std::string DeviceInfo::obstacle(const Op& op, Target target) const {
  if (!can.runs_tensor_cores && op.shape == Shape::dot)
    return "only a GPU runs the tensor cores' instructions";
  if (!decoder.empty() && target.arch < op.decodable_from)
    return "nvdisasm does not show its instruction for " + target.name();
  return obstacle(op.targets.compiled_for(target));
}

Launch launch_of(std::size_t position, const Kernel& kernel, const Rows& inputs) {
  Launch launch{position, kernel.has_parameters() ? InputMode::parameters : kernel.surroundings().input,
                inputs.count, input_buffer(kernel, inputs), words_in(kernel.output_types())};
  for (std::size_t k = 0; kernel.has_parameters() && k < kernel.inputs().size(); ++k) {
    if (kernel.is_uniform(k)) launch.parameters.push_back(words_in(std::span(kernel.inputs()).first(k)));
  }
  return launch;
}

Column input_buffer(const Kernel& kernel, const Rows& rows) {
  if (kernel.surroundings().input == InputMode::vector) {
    const Split vector = vector_of(kernel.inputs());
    Column buffer(rows.count * vector.words());
    for (std::size_t k = 0; k < rows.columns.size(); ++k) {
      const std::size_t bit = (vector.count - 1 - k) * vector.bits;
      for (std::size_t row = 0; row < rows.count; ++row)
        buffer[(row * vector.words()) + (bit / 64)] |= rows.columns[k][row] << (bit % 64);
    }
    return buffer;
  }
  Column buffer(rows.columns.size() * rows.count);
  for_each_word(kernel.inputs(), rows.count, [&](std::size_t column, std::size_t first, std::size_t stride) {
    if (kernel.has_parameters()) std::tie(first, stride) = std::pair(column, rows.columns.size());
    for (std::size_t row = 0; row < rows.count; ++row)
      buffer[first + (row * stride)] = rows.columns[column][row];
  });
  return buffer;
}

Columns Module::run(std::size_t position, const Kernel& kernel, const Rows& inputs) {
  constexpr std::size_t table_cases = 512;
  const bool uses_table = kernel.surroundings().input == InputMode::constant;
  const std::size_t size =
      kernel.is_ptx() ? packed_cases : (uses_table ? std::min(table_cases, inputs.count) : inputs.count);
  if (size == inputs.count) return results_in(launch(launch_of(position, kernel, inputs)), kernel, size);
  Columns results;
  for (std::size_t first = 0; first < inputs.count; first += size) {
    const Columns own = part_of(inputs, first, size);
    const Columns part = run(position, kernel, {{own.begin(), own.end()}, size});
    results.resize(part.size());
    for (std::size_t c = 0; c < part.size(); ++c)
      results[c].insert(results[c].end(), part[c].begin(), part[c].end());
  }
  for (Column& column : results) column.resize(inputs.count);
  return results;
}

Columns Module::digest(std::size_t /*position*/, const Kernel& /*kernel*/, const SweepLayout& /*layout*/) {
  no_sweeps();
}

void Module::fetch(std::size_t /*position*/, const Kernel& /*kernel*/, const SweepLayout& /*layout*/,
                   Blocks /*blocks*/, const std::function<void(const Fetched&)>& /*use*/) {
  no_sweeps();
}

std::unique_ptr<Module> load_for(Device& device, Arch target, const std::string& ptx,
                                 const std::string& cubin) {
  return device.load(ptx, runs_cubin(device.info().execution(target, !cubin.empty())) ? cubin : "");
}

}  // namespace intrincheck
