#include "harness/toolchain/machine_code.hpp"

#include <algorithm>

#include "harness/support/hash.hpp"
#include "harness/support/process.hpp"
#include "harness/support/scratch.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
std::string listing_of(const fs::path& disassembler, const std::string& cubin,
                       const BuildSettings& settings) {
  const std::string key = "sass " + stamp_of(disassembler) + hash_text(cubin);
  if (const auto kept = settings.cache.get(key); kept && kept->size() == 1) return kept->front();
  const ScratchDirectory scratch;
  write_file(scratch / "module.cubin", cubin);
  const Finished finished = run_process({disassembler, "-c", scratch / "module.cubin"}, settings.time_limit);
  if (!finished.succeeded()) return "";
  settings.cache.put(key, {finished.output});
  return finished.output;
}

std::map<std::string, std::vector<std::string>> machine_opcodes(const fs::path& disassembler,
                                                                const std::string& cubin,
                                                                const BuildSettings& settings) {
  const std::string listing = listing_of(disassembler, cubin, settings);
  std::map<std::string, std::vector<std::string>> kernels;
  std::vector<std::string>* opcodes = nullptr;
  for (std::string_view rest = listing; !rest.empty();) {
    const std::vector<std::string_view> words = split(take_line(rest), " \t;:");
    if (words.empty()) continue;
    if (words[0].starts_with(".text.")) opcodes = &kernels[std::string(words[0].substr(6))];

    // "/*0040*/ @P0 IDP.4A.S8.U8 R2, R3 ;"
    if (opcodes == nullptr || words.size() < 2 || !glob_matches("/\\*????*\\*/", std::string(words[0])))
      continue;
    const std::string_view opcode = words[1].starts_with('@') && words.size() > 2 ? words[2] : words[1];
    if (std::ranges::find(*opcodes, opcode) == opcodes->end()) opcodes->emplace_back(opcode);
  }
  return kernels;
}

}  // namespace intrincheck
