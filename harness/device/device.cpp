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

std::vector<Type> output_types(const Program& program) {
  std::vector<Type> types = program.results();
  if (program.surroundings().adds_column()) types.push_back(scalar(u32));
  return types;
}

std::size_t words_in(std::span<const Type> types) {
  std::size_t count = 0;
  for (const Type type : types) count += type.words();
  return count;
}

[[noreturn]] void no_sweeps() { throw CannotRun("only a GPU runs sweeps"); }

Rows part_of(const Rows& rows, std::size_t first, std::size_t count) {
  Rows part{.count = count};
  for (const auto column : rows.columns) part.columns.push_back(column.subspan(first, count));
  return part;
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

Launch launch_of(std::size_t position, const Program& program, const Rows& inputs) {
  return {position, program.surroundings().feed, inputs.count, input_buffer(program, inputs),
          words_in(output_types(program))};
}

Column input_buffer(const Program& program, const Rows& rows) {
  const Feed feed = program.surroundings().feed;
  if (feed == Feed::vector) {
    const Split vector = vector_of(program.inputs());
    Column buffer(rows.count * vector.words());
    for (std::size_t k = 0; k < rows.columns.size(); ++k) {
      const std::size_t bit = (vector.count - 1 - k) * vector.bits;
      for (std::size_t row = 0; row < rows.count; ++row)
        buffer[(row * vector.words()) + (bit / 64)] |= rows.columns[k][row] << (bit % 64);
    }
    return buffer;
  }
  Column buffer(rows.columns.size() * rows.count);
  for_each_word(program.inputs(), rows.count, [&](std::size_t column, std::size_t first, std::size_t stride) {
    if (feed == Feed::parameters) std::tie(first, stride) = std::pair(column, rows.columns.size());
    for (std::size_t row = 0; row < rows.count; ++row)
      buffer[first + (row * stride)] = rows.columns[column][row];
  });
  return buffer;
}

Columns results_in(std::span<const Bits> buffer, const Program& program, std::size_t cases,
                   std::size_t first) {
  const std::vector<Type> types = output_types(program);
  std::vector<Bits> masks;
  for (const Type type : types) masks.insert(masks.end(), type.words(), low_mask(storage_bits(type.word())));
  Columns results(masks.size(), Column(cases));
  buffer = buffer.subspan(first * cases);
  for_each_word(types, cases, [&](std::size_t column, std::size_t start, std::size_t stride) {
    if (program.surroundings().feed == Feed::parameters)
      std::tie(start, stride) = std::pair(column, masks.size());
    for (std::size_t row = 0; row < cases; ++row)
      results[column][row] = buffer[start + (row * stride)] & masks[column];
  });
  if (program.surroundings().drain == Drain::crowded) results.pop_back();
  return results;
}

Columns Module::run(std::size_t position, const Program& program, const Rows& inputs) {
  constexpr std::size_t table_cases = 512;
  const Feed feed = program.surroundings().feed;
  if (feed != Feed::constant || inputs.count <= table_cases) {
    return results_in(launch(launch_of(position, program, inputs)), program, inputs.count);
  }
  Columns results;
  for (std::size_t first = 0; first < inputs.count; first += table_cases) {
    const Columns part =
        run(position, program, part_of(inputs, first, std::min(table_cases, inputs.count - first)));
    results.resize(part.size());
    for (std::size_t c = 0; c < part.size(); ++c)
      results[c].insert(results[c].end(), part[c].begin(), part[c].end());
  }
  return results;
}

Columns Module::digest(std::size_t /*position*/, const Program& /*program*/, const SweepLayout& /*layout*/) {
  no_sweeps();
}

void Module::fetch(std::size_t /*position*/, const Program& /*program*/, const SweepLayout& /*layout*/,
                   Blocks /*blocks*/, const std::function<void(const Fetched&)>& /*use*/) {
  no_sweeps();
}

std::unique_ptr<Module> load_for(Device& device, Arch target, const std::string& ptx,
                                 const std::string& cubin) {
  return device.load(ptx, runs_cubin(device.info().execution(target, !cubin.empty())) ? cubin : "");
}

void load_and_use(const Device& device, std::size_t count,
                  const std::function<std::function<void()>(std::size_t)>& load) {
  if (!device.info().can.loads_together) {
    parallel_for(count, [&](std::size_t i) { load(i)(); });
    return;
  }
  constexpr std::size_t most_loaded = 256;
  for (std::size_t first = 0; first < count; first += most_loaded) {
    std::vector<std::function<void()>> uses(std::min(most_loaded, count - first));
    parallel_for(uses.size(), [&](std::size_t i) { uses[i] = load(first + i); });
    parallel_for(uses.size(), [&](std::size_t i) { std::exchange(uses[i], nullptr)(); });
  }
}

}  // namespace intrincheck
