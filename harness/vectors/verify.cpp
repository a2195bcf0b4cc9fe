#include "harness/vectors/verify.hpp"

#include <algorithm>
#include <charconv>
#include <deque>

#include <fmt/format.h>

#include "harness/kernel/text.hpp"
#include "harness/result/findings.hpp"
#include "harness/support/error.hpp"
#include "harness/support/parallel.hpp"
#include "harness/support/text.hpp"

namespace intrincheck {
namespace {

constexpr std::size_t line_limit = 4096;

/// The cases of one program that give the same number of results.
struct Group {
  Kernel kernel;
  std::size_t results;
  Columns inputs;
  Columns actual;
  std::vector<std::uint32_t> lines;
};

bool is_blank(char c) { return c == ' ' || c == '\t' || c == '\r'; }

/// The words of a value of more than 64 bits. For any other, names what is wrong with it.
std::vector<Bits> wide_value(std::string_view word, Type type, bool is_result) {
  auto words = word.size() == 1 && word[0] >= '0' && word[0] <= '9' ? parse_hex("0x" + std::string(word))
                                                                    : parse_hex(word);
  if (!words) throw UserError(fmt::format("'{}' is not a bit pattern such as 0x3c00", printable(word, 40)));
  if (type.words() == 1 || std::cmp_greater(words->size(), type.words())) {
    throw UserError(fmt::format("{} is too wide for {} of {}", printable(word, 40),
                                is_result ? "a result" : "an operand", counted(type.width, "bit")));
  }
  words->resize(type.words());
  return *words;
}

class Reader {
 public:
  Reader(const Catalog& catalog, std::span<const Path> paths) : catalog_(catalog), paths_(paths) {}

  void read(std::string_view line, std::uint32_t number) {
    if (line.size() > line_limit)
      throw UserError(fmt::format("it is longer than the limit of {} bytes", line_limit));
    if (line.starts_with("\x1f\x8b"))
      throw UserError("the file is compressed; unpack it, as in: zcat FILE | intrincheck verify -");
    line = line.substr(0, line.find('#'));
    if (line.contains('\0'))
      throw UserError("it holds a NUL byte; the file must be text in ASCII or UTF-8, not UTF-16");
    words_.clear();
    const auto arrow = line.rfind("->");
    add_words(line.substr(0, arrow));
    if (words_.empty() && arrow == std::string_view::npos) return;
    const std::size_t left = words_.size();
    if (arrow != std::string_view::npos) add_words(line.substr(arrow + 2));
    if (left == 0 || words_.size() == left)
      throw UserError(fmt::format("expected 'op operand... -> result', not '{}'", printable(trim(line), 80)));

    Group& group = group_for(words_.front(), left - 1, words_.size() - left);
    append(group.inputs, group.kernel.inputs(), std::span(words_).subspan(1, left - 1), false);
    append(group.actual, group.kernel.results(), std::span(words_).subspan(left), true);
    group.lines.push_back(number);
  }

  std::deque<Group>& groups() { return groups_; }

 private:
  using Key = std::tuple<std::string_view, std::size_t, std::size_t>;

  void add_words(std::string_view text) {
    for (const char* at = text.begin(); (at = std::find_if_not(at, text.end(), is_blank)) != text.end();) {
      const char* const start = std::exchange(at, std::find_if(at, text.end(), is_blank));
      words_.emplace_back(start, at);
    }
  }

  Group& group_for(std::string_view name, std::size_t operands, std::size_t results) {
    const Key key{name, operands, results};
    if (last_ != by_key_.end() && last_->first == key) return *last_->second;
    last_ = by_key_.find(key);
    if (last_ != by_key_.end()) return *last_->second;

    Kernel kernel = kernel_named(name, catalog_, paths_, operands);
    if (kernel.inputs().size() != operands)
      throw UserError(
          fmt::format("{} takes {}, not {}", name, counted(kernel.inputs().size(), "operand"), operands));
    if (results != 1 && results != kernel.results().size())
      throw UserError(
          fmt::format("{} gives {}, not {}", name, counted(kernel.results().size(), "result"), results));
    const std::size_t result_words =
        results == 1 ? kernel.results().front().words() : kernel.result_words().size();
    const std::size_t input_words = kernel.input_words();
    last_ = by_key_
                .emplace(key, &groups_.emplace_back(Group{std::move(kernel), results, Columns(input_words),
                                                          Columns(result_words)}))
                .first;
    return *last_->second;
  }

  /// A predicate that is neither 0 nor 1 is a wrong result, but no operand at all.
  static void append(Columns& columns, const std::vector<Type>& types,
                     std::span<const std::string_view> words, bool are_results) {
    std::size_t column = 0;
    for (std::size_t i = 0; i < words.size(); ++i) {
      const std::string_view word = words[i];
      const Type type = types[i];
      const int width = are_results && type.width == 1 ? storage_bits(type) : type.width;
      Bits value = 0;
      const bool is_hex = word.size() > 2 && word[0] == '0' && (word[1] == 'x' || word[1] == 'X');
      // One digit is the same in any base.
      if (type.words() == 1 && (is_hex || word.size() == 1)) {
        const auto [end, error] =
            std::from_chars(word.begin() + (is_hex ? 2 : 0), word.end(), value, is_hex ? 16 : 10);
        if (error == std::errc{} && end == word.end() && value <= low_mask(width)) {
          columns[column++].push_back(value);
          continue;
        }
      }
      for (const Bits part : wide_value(word, type, are_results)) columns[column++].push_back(part);
    }
  }

  const Catalog& catalog_;
  std::span<const Path> paths_;
  std::vector<std::string_view> words_;
  std::deque<Group> groups_;
  std::map<Key, Group*> by_key_;
  std::map<Key, Group*>::iterator last_ = by_key_.end();
};

Result judge_group(const Group& group, const Context& context, std::optional<Arch> arch) {
  const Kernel& kernel = group.kernel;
  Result result = blank_result(kernel);
  result.execution = Execution::recorded;
  if (arch) result.arch = name_of(*arch);
  const IssueList issues =
      arch ? context.known.for_results(kernel, {kernel.path(), arch, arch}) : IssueList{};
  const bool notes_drift = arch == observed_arch && kernel.is_observed();
  const Tally tally = Judge(kernel, issues, notes_drift, group.actual.size())
                          .judge(rows_of(group.inputs), rows_of(group.actual), fastest_engine());
  record(result, kernel, issues, tally);
  for (const Witness& witness : tally.wrong) {
    Finding expected = finding_for(kernel, witness);
    expected.fingerprint = tally.fingerprint;
    const auto finding = std::ranges::find(result.findings, expected);
    if (finding != result.findings.end())
      finding->message = fmt::format("line {}{}{}", group.lines[witness.index],
                                     finding->message.empty() ? "" : ": ", finding->message);
  }
  // A few recorded lines cannot show that a defect is gone.
  result.unexpected_passes.clear();
  return result;
}

}  // namespace

std::vector<Result> verify(std::string_view text, std::string_view origin, const Context& context,
                           std::span<const Path> paths, std::optional<Arch> arch) {
  Reader reader(context.catalog, paths);
  // A file that has only carriage returns between its lines.
  const char line_end = text.contains('\n') ? '\n' : '\r';
  for (std::uint32_t number = 1; !text.empty(); ++number) {
    const std::string_view line = text.substr(0, text.find(line_end));
    text.remove_prefix(std::min(line.size() + 1, text.size()));
    try {
      reader.read(line, number);
    } catch (const UserError& error) {
      throw UserError(fmt::format("{}, line {}: {}", printable(origin), number, error.what()));
    }
  }
  const std::deque<Group>& groups = reader.groups();
  if (groups.empty()) throw UserError(fmt::format("{} holds no cases", printable(origin)));
  std::vector<Result> results(groups.size());
  parallel_for(groups.size(), [&](std::size_t g) { results[g] = judge_group(groups[g], context, arch); });
  return results;
}

std::string vector_line(const Kernel& kernel, const Rows& inputs, const Columns& results, std::size_t row) {
  std::string line = kernel.name();
  const auto add = [&](const std::vector<Type>& types, const auto& columns) {
    auto column = columns.begin();
    for (const Type type : types) {
      std::vector<Bits> words(type.words());
      for (Bits& word : words) word = (*column++)[row];
      line += " " + hex_of(words);
    }
  };
  add(kernel.inputs(), inputs.columns);
  line += " ->";
  add(kernel.results(), results);
  return line;
}

}  // namespace intrincheck
