#include <bit>

#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/judge/known_results.hpp"
#include "harness/kernel/text.hpp"
#include "harness/result/findings.hpp"
#include "harness/support/json.hpp"
#include "harness/support/text.hpp"
#include "reference/ops/convert.hpp"

namespace intrincheck::cli {
namespace {

struct EvalOptions {
  /// Its patterns are the kernel, and then the operands.
  Selection selection;
  Settings settings;
  fs::path json;
};

constexpr int eval_format_version = 1;

/// A decimal number as the bits of a scalar. A float is the nearest one to the nearest double.
std::optional<Bits> decimal_bits(std::string_view text, Type type) {
  if (type.format.is_float() && type.lanes == 1) {
    const auto value = parse_number<double>(text);
    if (!value) return std::nullopt;
    return Formula({convert({f64, type.format}, std::bit_cast<Bits>(*value)).value})
        .evaluate({.count = 1}, Engine::multiprecision)[0][0];
  }
  if (!text.starts_with('-')) return parse_number<Bits>(text);
  const auto value = parse_number<std::int64_t>(text);
  if (!value || type.width > 64 ||
      (type.width < 64 && *value < -static_cast<std::int64_t>((type.mask() / 2) + 1)))
    return std::nullopt;
  return static_cast<Bits>(*value) & type.mask();
}

std::vector<Bits> operand_words(std::string_view text, Type type) {
  std::optional<std::vector<Bits>> words = parse_hex(text);
  if (const auto bits = words ? std::nullopt : decimal_bits(text, type)) words = {*bits};
  if (!words)
    throw UserError(fmt::format("'{}' is neither a bit pattern such as 0x3c00 nor a decimal {}",
                                printable(text, 40), name_of(type)));
  if (std::cmp_greater(words->size(), type.words()) || words->front() > type.mask()) {
    throw UserError(fmt::format("{} is too wide for an operand of {} bit{}", printable(text, 40), type.width,
                                type.width == 1 ? "" : "s"));
  }
  words->resize(type.words());
  return *words;
}

/// What a known issue gives in place of an allowed result, if it covers the case.
std::optional<Shown> known_result(const KnownIssue& issue, const Kernel& kernel,
                                  const std::vector<Bits>& words) {
  const Expectation expectation(kernel, kernel.input_terms());
  Terms outputs = wrong_words(issue, kernel, expectation.inputs(), expectation.observed());
  outputs.push_back(condition_of(issue, kernel, expectation.inputs()) &
                    (Term(!issue.names_result) | !expectation.allows(outputs)));
  Rows row{.count = 1};
  for (const Bits& word : words) row.columns.emplace_back(&word, 1);
  std::vector<Bits> values;
  for (const Column& column : Formula(outputs).evaluate(row, Engine::multiprecision))
    values.push_back(column.front());
  if (values.back() == 0) return std::nullopt;
  return issue.names_result ? joined(shown_values(kernel.results(), values)) : Shown{"a wrong result"};
}

Exit eval_command(const EvalOptions& options) {
  Session session(options.settings, false);
  const Context& context = session.context();
  const std::optional<Arch> arch = options.selection.one_arch("eval");
  const std::span<const std::string> operands = std::span(options.selection.patterns).subspan(1);
  const Kernel kernel = kernel_named(options.selection.patterns.front(), context.catalog,
                                     options.selection.paths_or_all(), operands.size());
  if (operands.size() != kernel.inputs().size()) {
    throw UserError(fmt::format("{} takes {}, not {}", kernel.name(),
                                counted(kernel.inputs().size(), "operand"), operands.size()));
  }
  std::vector<Bits> words;
  for (std::size_t i = 0; i < operands.size(); ++i)
    std::ranges::copy(operand_words(operands[i], kernel.inputs()[i]), std::back_inserter(words));

  const Evaluation evaluation = evaluate_case(kernel, words);
  const Shown allowed = joined(evaluation.allowed);
  const Shown observed = joined(evaluation.observed);
  Json json{{"format_version", eval_format_version}, {"op", kernel.op().name},    {"program", kernel.name()},
            {"path", name_of(kernel.path())},        {"operands", Json::array()}, {"expected", allowed.bits},
            {"exact", allowed == observed},          {"rule", kernel.op().rule}};
  std::string text = kernel.name() + "\n";
  for (std::size_t i = 0; i < evaluation.operands.size(); ++i) {
    text += fmt::format("  {:c} {}\n", 'a' + i, text_of(evaluation.operands[i]));
    json["operands"].push_back(evaluation.operands[i].bits);
  }
  text += fmt::format("  want {}\n", text_of(allowed));
  if (arch && !kernel.targets().includes(*arch)) {
    text += fmt::format("  unsupported on {}: it {}\n", name_of(*arch), kernel.targets().requirement());
  } else if (arch) {
    for (const KnownIssue* issue : context.known.for_results(kernel, {kernel.path(), arch, arch})) {
      const std::optional<Shown> result = known_result(*issue, kernel, words);
      if (!result) continue;
      text += fmt::format("  known issue {} gives {}: {}\n", issue->id, text_of(*result), issue->summary);
      json["known_issue"] = issue->id;
      json["observed"] = result->bits;
    }
    if (arch != observed_arch || !kernel.is_observed()) {
      text += fmt::format("  nothing has been observed of this on {}\n", name_of(*arch));
    } else if (!json.contains("observed")) {
      text += fmt::format("  observed on {}: {}\n", name_of(*arch), text_of(observed));
      json["observed"] = observed.bits;
    }
  }
  text += fmt::format("  rule: {}\n", kernel.op().rule);
  if (!kernel.targets().includes(observed_arch))
    text += "  this reference comes from the ISA alone: it is not confirmed on hardware\n";
  if (!options.json.empty()) write_file(options.json, laid_out(json));
  print(text);
  return Exit::ok;
}

}  // namespace

void add_eval(CommandLine& line) {
  const auto [command, to] = line.add("eval", "Show what the reference allows for one case", eval_command);
  command
      .words(to.selection.patterns, "CASE",
             "An op or a program, then its operands: bit patterns such as 0x3c00, or decimal numbers", 1)
      .scope(to.selection)
      .known_issues(to.settings)
      .output("--json", to.json, "Write the answer as JSON");
}

}  // namespace intrincheck::cli
