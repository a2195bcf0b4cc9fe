#include "harness/device/sass/confirmed_forms.hpp"

#include <algorithm>

#include <fmt/format.h>

#include "harness/support/error.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

constexpr std::string_view heading = "# intrincheck-forms 1";

}  // namespace

void ConfirmedForms::add(std::string_view text, std::string_view origin) {
  if (trim(take_line(text)) != heading)
    throw UserError(fmt::format("{} does not begin with '{}', as a file that gate writes does",
                                printable(origin), heading));
  for (std::size_t number = 2; !text.empty(); ++number) {
    const std::vector<std::string_view> words = split(trim(take_line(text)), " \t");
    if (words.empty() || words.front().starts_with('#')) continue;
    const auto gpu = target_named(words.front());
    if (!gpu || words.size() != 2 || !intrincheck::contains(words[1], "/"))
      throw UserError(fmt::format("{}:{}: expected an architecture and a form, as in 'sm_90 IADD3.X/6'",
                                  printable(origin), number));
    forms_[gpu->arch].emplace(words[1]);
  }
}

bool ConfirmedForms::contains(const std::string& form) const {
  return std::ranges::any_of(forms_, [&](const auto& entry) { return entry.second.contains(form); });
}

std::vector<Arch> ConfirmedForms::gpus() const {
  std::vector<Arch> gpus;
  gpus.reserve(forms_.size());
  for (const auto& [gpu, forms] : forms_) gpus.push_back(gpu);
  return gpus;
}

std::string ConfirmedForms::text() const {
  std::string text = std::string(heading) + "\n";
  for (const auto& [gpu, forms] : forms_) {
    for (const std::string& form : forms) text += fmt::format("{} {}\n", name_of(gpu), form);
  }
  return text;
}

}  // namespace intrincheck
