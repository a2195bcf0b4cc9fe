#include "harness/device/sass/evaluator.hpp"

#include <algorithm>
#include <ranges>
#include <set>

#include <fmt/format.h>

#include "harness/device/machine/module.hpp"
#include "harness/device/machine/slice.hpp"
#include "harness/device/sass/decoder.hpp"
#include "harness/device/sass/image.hpp"
#include "harness/emit/source.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

/// nvdisasm gave a branch's target as seen from another address.
std::string text_at(const sass::Disassembled& disassembled, Bits address) {
  const std::string_view form = sass::form_in(disassembled.text);
  const bool has_target = form.starts_with("BRA") || form.starts_with("BSSY") || form.starts_with("CALL") ||
                          form.starts_with("RET") || form.starts_with("WARPSYNC.COLLECTIVE");
  if (!has_target)
    return disassembled.text.empty() ? "(illegal)" : replace_all(disassembled.text, ".reuse", "");
  const Bits target = sass::parse(disassembled.text, {}, 0).operands.back().value;
  return fmt::format("{} {:#x}", disassembled.text.substr(0, disassembled.text.rfind(' ')),
                     target - disassembled.address + address);
}

/// Unoptimised code is full of these.
bool moves_nothing(std::string_view text) {
  const std::vector<std::string_view> words = split(text, " ,");
  return words.size() == 3 && words[0] == "MOV" && words[1] == words[2];
}

class SassModule final : public machine::TranslatedModule {
 public:
  SassModule(sass::Decoder& decoder, const std::string& cubin)
      : decoder_(decoder), image_(cubin), has_cubin_(!cubin.empty()) {
    for (const std::string_view name : image_.kernels())
      entries_[std::string(name)].code = decoder.request(image_.arch(), image_.code_of(name));
  }

  std::vector<std::string> listing(std::size_t position) override {
    const sass::Code& code = entry_at(position).code;
    // A branch to itself closes a kernel, and padding follows it.
    const auto last_branch = std::ranges::find_if(std::views::reverse(code), [](const auto& each) {
      return each->disassembled.text.starts_with("BRA");
    });
    const auto count = static_cast<std::size_t>(std::max<std::ptrdiff_t>(code.rend() - last_branch - 1, 0));
    const std::vector<bool> is_needed =
        machine::slice_of_stores(std::span(kernel(position).code).first(count));
    std::vector<std::string> lines;
    for (std::size_t i = 0; i < count; ++i) {
      const std::string text = text_at(code[i]->disassembled, i * sizeof(InstructionWord));
      if (is_needed[i] && !moves_nothing(text))
        lines.push_back(fmt::format("{:04x} {}", i * sizeof(InstructionWord), text));
    }
    return lines;
  }

  std::set<std::string> unconfirmed_forms(std::size_t position) override {
    const Entry& entry = entry_at(position);
    const std::scoped_lock lock(mutex_);
    std::set<std::string> forms;
    for (std::size_t i = 0; i < entry.executed.size(); ++i) {
      if (entry.executed[i] && !entry.code[i]->unconfirmed_form.empty())
        forms.insert(entry.code[i]->unconfirmed_form);
    }
    return forms;
  }

 private:
  struct Entry {
    sass::Code code;
    std::optional<machine::Kernel> kernel;
    std::vector<bool> executed;
  };

  Entry& entry_at(std::size_t position) {
    if (!has_cubin_) throw CannotRun("there is no machine code to evaluate, only PTX");
    const auto found = entries_.find(kernel_name(position));
    if (found == entries_.end()) throw KernelFault("the module has no kernel " + kernel_name(position));
    if (!is_decoded_) decoder_.decode_requested();
    is_decoded_ = true;
    return found->second;
  }

  const machine::Kernel& kernel(std::size_t position) override {
    Entry& entry = entry_at(position);
    const std::scoped_lock lock(mutex_);
    if (entry.kernel) return *entry.kernel;
    machine::Kernel made = image_.frame_of(kernel_name(position));
    made.code.reserve(entry.code.size());
    for (const auto& each : entry.code) made.code.push_back(&decoder_.instruction_of(*each));
    return entry.kernel.emplace(std::move(made));
  }

  void note_executed(std::size_t position, const std::vector<bool>& executed) override {
    Entry& entry = entry_at(position);
    const std::scoped_lock lock(mutex_);
    entry.executed.resize(executed.size());
    for (std::size_t i = 0; i < executed.size(); ++i) entry.executed[i] = entry.executed[i] || executed[i];
  }

  sass::Decoder& decoder_;
  sass::Image image_;
  bool has_cubin_;
  std::atomic<bool> is_decoded_ = false;
  std::map<std::string, Entry> entries_;
  std::mutex mutex_;
};

class Evaluator final : public Device {
 public:
  Evaluator(Tool nvdisasm, ConfirmedForms confirmed)
      : info_{.name = "sass",
              .can = {.runs_machine_code = true, .loads_together = true},
              .decoder = nvdisasm.label(),
              .confirmed_on = confirmed.gpus()},
        decoder_(std::move(nvdisasm), std::move(confirmed)) {}

  const DeviceInfo& info() const override { return info_; }

  std::unique_ptr<Module> load(const std::string& /*ptx*/, const std::string& cubin) override {
    return std::make_unique<SassModule>(decoder_, cubin);
  }

 private:
  DeviceInfo info_;
  sass::Decoder decoder_;
};

}  // namespace

std::unique_ptr<Device> open_evaluator(Tool nvdisasm, ConfirmedForms confirmed) {
  return std::make_unique<Evaluator>(std::move(nvdisasm), std::move(confirmed));
}

}  // namespace intrincheck
