#include "harness/device/sass/disassembler.hpp"

#include <ranges>
#include <set>

#include <fmt/format.h>

#include "harness/device/device.hpp"
#include "harness/support/scratch.hpp"
#include "harness/support/text.hpp"

namespace intrincheck::sass {
namespace {

/// The positions of the words that a failed run complains of.
std::set<std::size_t> illegal_in(std::string_view output) {
  constexpr std::string_view lead = "at address 0x";
  std::set<std::size_t> positions;
  for (const std::string_view line : split(output, "\n")) {
    const auto at = line.find(lead);
    if (at == std::string_view::npos || !contains(line, "error")) continue;
    if (const auto address = parse_number<std::size_t>(trim(line.substr(at + lead.size())), 16))
      positions.insert(*address / sizeof(InstructionWord));
  }
  return positions;
}

void read_listing(std::string_view listing, const std::vector<std::size_t>& legal,
                  std::vector<Disassembled>& all) {
  // "/*0040*/  @P0 IDP.4A.S8.U8 R2, R3 ;"
  for (const std::size_t each : legal) all[each].text = "an instruction that nvdisasm leaves out";
  for (std::string_view rest = listing; !rest.empty();) {
    const std::string_view line = trim(take_line(rest));
    const auto end = line.find("*/");
    const auto address =
        line.starts_with("/*") ? parse_number<std::size_t>(line.substr(2, end - 2), 16) : std::nullopt;
    if (!address || *address / sizeof(InstructionWord) >= legal.size()) continue;
    const std::string_view text = line.substr(end + 2);
    all[legal[*address / sizeof(InstructionWord)]] = {std::string(trim(text.substr(0, text.find(';')))),
                                                      *address};
  }
}

/// Fills in `all` for the words at the positions `legal`, apart from those that prove illegal.
void disassemble_some(const Tool& nvdisasm, Arch arch, std::span<const InstructionWord> words,
                      std::vector<std::size_t> legal, std::vector<Disassembled>& all, int& runs_left) {
  const ScratchDirectory scratch;
  while (!legal.empty()) {
    std::string bytes;
    for (const std::size_t each : legal)
      bytes.append(reinterpret_cast<const char*>(words[each].data()), sizeof(InstructionWord));
    write_file(scratch / "words", bytes);
    const Finished finished = run_process(
        {nvdisasm.path, "--binary", fmt::format("SM{}{}", static_cast<int>(arch), arch >= sm(90) ? "a" : ""),
         "--no-dataflow", scratch / "words"},
        std::chrono::minutes(10));
    if (!finished.succeeded()) {
      const std::set<std::size_t> illegal = illegal_in(finished.output);
      std::size_t position = 0;
      if (std::erase_if(legal, [&](std::size_t) { return illegal.contains(position++); }) > 0) continue;
      // Some complaints have no address, so the word is found by halves.
      if (finished.output.contains("Illegal instruction found") && --runs_left > 0) {
        for (const auto half : legal | std::views::chunk((legal.size() + 1) / 2)) {
          if (legal.size() > 1)
            disassemble_some(nvdisasm, arch, words, {half.begin(), half.end()}, all, runs_left);
        }
        return;
      }
      throw UnreadableCode(fmt::format("{} cannot read code for {}: {}", nvdisasm.label(), name_of(arch),
                                       printable(trim(finished.output))));
    }
    read_listing(finished.output, legal, all);
    return;
  }
}

}  // namespace

std::vector<Disassembled> disassemble(const Tool& nvdisasm, Arch arch,
                                      std::span<const InstructionWord> words) {
  std::vector<Disassembled> all(words.size());
  // Beyond this, it is nvdisasm that does not know the code.
  int runs_left = 200;
  disassemble_some(nvdisasm, arch, words,
                   std::views::iota(0UZ, words.size()) | std::ranges::to<std::vector>(), all, runs_left);
  return all;
}

}  // namespace intrincheck::sass
