#include "harness/op/form.hpp"

#include <stdexcept>

#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

void expand_into(std::vector<Form>& forms, std::string& name, std::vector<std::string>& choices,
                 std::string_view rest) {
  const auto open = rest.find('{');
  const std::size_t length = name.size();
  name += rest.substr(0, open);
  if (open == std::string_view::npos) {
    forms.emplace_back(name, choices);
  } else {
    const auto close = rest.find('}', open);
    for (auto start = open + 1; start <= close;) {
      const auto end = rest.find_first_of(",}", start);
      choices.emplace_back(rest.substr(start, end - start));
      name.resize(length + open);
      name += choices.back();
      expand_into(forms, name, choices, rest.substr(close + 1));
      choices.pop_back();
      start = end + 1;
    }
  }
  name.resize(length);
}

}  // namespace

bool Form::has(std::string_view word) const {
  const auto is_boundary = [this](std::size_t at) {
    return at >= name_.size() || name_[at] == '.' || name_[at] == '_' || name_[at] == '/';
  };
  for (auto at = name_.find(word); at != std::string::npos; at = name_.find(word, at + 1)) {
    if ((at == 0 || is_boundary(at - 1)) && is_boundary(at + word.size())) return true;
  }
  return false;
}

Type Form::type(std::size_t position) const {
  std::string_view rest = instruction();
  for (auto dot = rest.find('.'); dot != std::string_view::npos; dot = rest.find('.')) {
    rest.remove_prefix(dot + 1);
    const std::string_view word = rest.substr(0, rest.find('.'));
    if (word.size() < 2 || (word != "pred" && word.back() > '9')) continue;
    const auto type = parse_type(word);
    if (type && position-- == 0) return *type;
  }
  throw std::logic_error(name_ + " names too few types");
}

Rounding Form::rounding() const {
  using enum Rounding;
  return pick({{"rz", toward_zero},
               {"rzi", toward_zero},
               {"rm", down},
               {"rmi", down},
               {"rd", down},
               {"rp", up},
               {"rpi", up},
               {"ru", up},
               {"rna", nearest_away}},
              nearest_even);
}

std::optional<Update> Form::update() const {
  using enum Update;
  return pick<std::optional<Update>>({{"add", add},
                                      {"sub", subtract},
                                      {"min", minimum},
                                      {"max", maximum},
                                      {"inc", increment},
                                      {"dec", decrement},
                                      {"and", bit_and},
                                      {"or", bit_or},
                                      {"xor", bit_xor},
                                      {"exch", exchange}});
}

std::vector<Form> expand(std::string_view patterns) {
  std::vector<Form> forms;
  for (const std::string_view pattern : split(patterns, " ")) {
    std::string name;
    std::vector<std::string> choices;
    expand_into(forms, name, choices, pattern);
  }
  return forms;
}

}  // namespace intrincheck
