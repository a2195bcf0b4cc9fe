// eval and verify: the reference on its own.
#include <bit>
#include <charconv>

#include <fmt/format.h>

#include "harness/cli/commands.hpp"
#include "harness/cli/setup.hpp"
#include "harness/flow/verify.hpp"
#include "harness/report/findings.hpp"
#include "harness/support/json.hpp"
#include "harness/support/text.hpp"
#include "reference/ops/convert.hpp"
#include "suites/suites.hpp"

namespace intrincheck::cli {
namespace {

constexpr int format_version = 1;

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
std::optional<Shown> known_result(const KnownIssue& issue, const Program& program,
                                  const std::vector<Bits>& words) {
  const Expectation expectation(program, program.input_terms());
  Terms outputs = issue.wrong_words(program, expectation.inputs(), expectation.observed());
  outputs.push_back(issue.condition(program, expectation.inputs()) &
                    (Term(issue.gives_anything) | !expectation.allows(outputs)));
  Rows row{.count = 1};
  for (const Bits& word : words) row.columns.emplace_back(&word, 1);
  std::vector<Bits> values;
  for (const Column& column : Formula(outputs).evaluate(row, Engine::multiprecision))
    values.push_back(column.front());
  if (values.back() == 0) return std::nullopt;
  return issue.gives_anything ? Shown{"a wrong result"} : joined(shown_values(program.results(), values));
}

}  // namespace

Exit eval_command(const Arguments& arguments) {
  Context context(suites::catalog());
  configure(context, arguments);
  const std::optional<Arch> arch = named_arch(arguments);
  const std::span<const std::string> operands = std::span(arguments.words).subspan(1);
  const Program program =
      program_named(arguments.words.front(), context.catalog, named_paths(arguments), operands.size());
  if (operands.size() != program.inputs().size()) {
    throw UserError(fmt::format("{} takes {}, not {}", program.name(),
                                counted(program.inputs().size(), "operand"), operands.size()));
  }
  std::vector<Bits> words;
  for (std::size_t i = 0; i < operands.size(); ++i)
    std::ranges::copy(operand_words(operands[i], program.inputs()[i]), std::back_inserter(words));

  const Evaluation evaluation = evaluate_case(program, words);
  const Shown allowed = joined(evaluation.allowed);
  const Shown observed = joined(evaluation.observed);
  Json json{{"format_version", format_version}, {"op", program.op().name},   {"program", program.name()},
            {"path", name_of(program.path())},  {"operands", Json::array()}, {"expected", allowed.bits},
            {"exact", allowed == observed},     {"rule", program.op().rule}};
  std::string text = program.name() + "\n";
  for (std::size_t i = 0; i < evaluation.operands.size(); ++i) {
    text += fmt::format("  {:c} {}\n", 'a' + i, text_of(evaluation.operands[i]));
    json["operands"].push_back(evaluation.operands[i].bits);
  }
  text += fmt::format("  want {}\n", text_of(allowed));
  if (arch && !program.targets().includes(*arch)) {
    text += fmt::format("  unsupported on {}: it {}\n", name_of(*arch), program.targets().requirement());
  } else if (arch) {
    for (const KnownIssue* issue : context.known.for_results(program, {program.path(), arch, arch})) {
      const std::optional<Shown> result = known_result(*issue, program, words);
      if (!result) continue;
      text += fmt::format("  known issue {} gives {}: {}\n", issue->id, text_of(*result), issue->summary);
      json["known_issue"] = issue->id;
      json["observed"] = result->bits;
    }
    if (arch != observed_arch || !program.is_observed()) {
      text += fmt::format("  nothing has been observed of this on {}\n", name_of(*arch));
    } else if (!json.contains("observed")) {
      text += fmt::format("  observed on {}: {}\n", name_of(*arch), text_of(observed));
      json["observed"] = observed.bits;
    }
  }
  text += fmt::format("  rule: {}\n", program.op().rule);
  if (!program.targets().includes(observed_arch))
    text += "  this reference comes from the ISA alone: it is not confirmed on hardware\n";
  if (!arguments.json.empty()) write_file(arguments.json, laid_out(json));
  print(text);
  return Exit::ok;
}

Exit verify_command(const Arguments& arguments) {
  Context context(suites::catalog());
  configure(context, arguments);
  const std::string& file = arguments.words.front();
  const std::optional<Arch> arch = named_arch(arguments);
  const std::vector<Path> paths = named_paths(arguments);
  Report report{describe_environment(arguments)};
  report.results =
      verify(read_text(file, vector_file_limit), file == "-" ? "standard input" : file, context, paths, arch);
  return deliver(report, arguments, context.known);
}

}  // namespace intrincheck::cli
