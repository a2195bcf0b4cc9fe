// Decodes each distinct instruction word once. Starting nvdisasm takes as long as decoding ten thousand.
#pragma once

#include <atomic>
#include <memory>

#include "harness/device/sass/confirmed_forms.hpp"
#include "harness/device/sass/disassembler.hpp"
#include "harness/device/sass/translator.hpp"

namespace intrincheck::sass {

struct Decoded {
  InstructionWord word{};
  Disassembled disassembled;
  std::once_flag translated;
  machine::Instruction instruction;
  /// Empty if a GPU has confirmed it.
  std::string unconfirmed_form;
};

using Code = std::vector<std::shared_ptr<Decoded>>;

/// Any thread may call it.
class Decoder {
 public:
  Decoder(Tool nvdisasm, ConfirmedForms confirmed)
      : nvdisasm_(std::move(nvdisasm)), confirmed_(std::move(confirmed)) {}

  /// The entries of some words. New ones are empty until `decode_requested` returns.
  Code request(Arch arch, std::span<const InstructionWord> words);
  /// Decodes all that any thread has requested so far. Throws UserError.
  void decode_requested();

  const machine::Instruction& instruction_of(Decoded& decoded);

 private:
  struct Hash {
    std::size_t operator()(const InstructionWord& word) const {
      return ((word[0] * 0x9e3779b97f4a7c15) ^ word[1]) * 0xbf58476d1ce4e5b9 >> 16U;
    }
  };

  Tool nvdisasm_;
  ConfirmedForms confirmed_;
  Translator translator_;
  std::mutex mutex_;
  std::map<Arch, std::unordered_map<InstructionWord, std::shared_ptr<Decoded>, Hash>> known_;
  std::map<Arch, Code> requested_;
  std::mutex decoding_;
  std::exception_ptr failure_;
};

}  // namespace intrincheck::sass
