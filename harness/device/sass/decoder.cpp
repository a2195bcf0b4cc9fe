#include "harness/device/sass/decoder.hpp"

#include <algorithm>
#include <future>
#include <utility>

#include <fmt/format.h>

#include "harness/support/parallel.hpp"

namespace intrincheck::sass {
namespace {

/// The bits above these say only when the instruction may issue.
constexpr int meaningful_high_bits = 41;

/// Beyond this many words, a long hunt forgets those of its earlier modules.
constexpr std::size_t word_limit = 1'000'000;

/// Fewer words are not worth an nvdisasm of their own.
constexpr std::size_t least_share = 30'000;

}  // namespace

Code Decoder::request(Arch arch, std::span<const InstructionWord> words) {
  Code code;
  code.reserve(words.size());
  const std::scoped_lock lock(mutex_);
  auto& known = known_[arch];
  if (known.size() > word_limit) known.clear();
  for (const InstructionWord& word : words) {
    std::shared_ptr<Decoded>& entry = known[{word[0], word[1] & low_mask(meaningful_high_bits)}];
    if (!entry) {
      entry = std::make_shared<Decoded>();
      entry->word = word;
      requested_[arch].push_back(entry);
    }
    code.push_back(entry);
  }
  return code;
}

void Decoder::decode_requested() {
  const std::scoped_lock turn(decoding_);
  if (failure_) std::rethrow_exception(failure_);
  std::unique_lock lock(mutex_);
  const std::map<Arch, Code> requested = std::exchange(requested_, {});
  lock.unlock();
  std::vector<std::pair<Arch, std::span<const std::shared_ptr<Decoded>>>> shares;
  for (const auto& [arch, code] : requested) {
    const std::size_t count = std::clamp<std::size_t>(code.size() / least_share, 1, thread_count());
    for (std::size_t k = 0; k < count; ++k) {
      const std::size_t first = k * code.size() / count;
      shares.emplace_back(arch, std::span(code).subspan(first, ((k + 1) * code.size() / count) - first));
    }
  }
  // The other threads may all be waiting here, so these are not theirs to run.
  std::vector<std::future<void>> running;
  running.reserve(shares.size());
  for (const auto& share : shares) {
    running.push_back(std::async(std::launch::async, [&] {
      std::vector<InstructionWord> words;
      for (const auto& entry : share.second) words.push_back(entry->word);
      std::vector<Disassembled> texts = disassemble(nvdisasm_, share.first, words);
      for (std::size_t i = 0; i < texts.size(); ++i) share.second[i]->disassembled = std::move(texts[i]);
    }));
  }
  try {
    for (std::future<void>& each : running) each.get();
  } catch (...) {
    failure_ = std::current_exception();
    throw;
  }
}

const machine::Instruction& Decoder::instruction_of(Decoded& decoded) {
  std::call_once(decoded.translated, [&] {
    const auto& [text, address] = decoded.disassembled;
    if (text.empty()) {
      decoded.instruction.operations = {machine::Fault{
          nvdisasm_.label() + " finds an illegal instruction (CUDA_ERROR_ILLEGAL_INSTRUCTION on a GPU)"}};
      return;
    }
    decoded.instruction = translator_.translate(text, decoded.word, address);
    const std::string_view form = form_in(text);
    std::string counted =
        fmt::format("{}/{}", form, text.ends_with(form) ? 0 : std::ranges::count(text, ',') + 1);
    if (!confirmed_.contains(counted)) decoded.unconfirmed_form = std::move(counted);
  });
  return decoded.instruction;
}

}  // namespace intrincheck::sass
