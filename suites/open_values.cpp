// How ops pass on bits that the documents leave open. harness/judge/choices.hpp uses this.
#include <map>

#include "harness/support/text.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {
namespace {

bool is_integer(Type type) { return !type.format.is_float(); }

std::size_t bitwise_operands_of(const Op& op) {
  static const std::map<std::string_view, std::size_t> by_stem{
      {"and", 2},       {"or", 2},         {"xor", 2},       {"not", 1},       {"lop3", 3},
      {"operator&", 2}, {"operator|", 2},  {"operator^", 2}, {"operator~", 1}, {"selp", 3},
      {"select", 3},    {"slct", 2},       {"shl", 1},       {"shr", 1},       {"lshr", 1},
      {"ashr", 1},      {"operator>>", 1}, {"shf", 2},       {"fshl", 2},      {"fshr", 2},
      {"prmt", 2},      {"bfe", 1},        {"bfi", 2},       {"brev", 1},      {"bitreverse", 1},
      {"bswap", 1},     {"szext", 1},      {"trunc", 1},     {"zext", 1},      {"sext", 1},
      {"cvt", 1},       {"cast", 1}};
  const Form form(op.name, {});
  const auto found = by_stem.find(form.opcode());
  if (found == by_stem.end()) return 0;
  // These look at a whole value: to clamp it, to test it for zero, or to make it poison.
  for (const char* word : {"sat", "pack", "nsw", "nuw", "exact", "disjoint", "nneg"}) {
    if (form.has(word)) return 0;
  }
  if (form.opcode() == "lop3" && op.results.size() > 1) return 0;
  const bool selects = form.opcode().starts_with("sel") || form.opcode() == "slct";
  const bool makes_truth = form.opcode() == "cast" && op.results.front().format == pred;
  return selects || (is_integer(op.operands.front()) && is_integer(op.results.front()) && !makes_truth)
             ? found->second
             : 0;
}

}  // namespace

void declare_open_values(Catalog& catalog) {
  for (Op& op : catalog.ops_to_amend()) {
    op.bitwise_operands = bitwise_operands_of(op);
    op.reads_nan_payloads = contains(op.name, ".oob");
  }
}

}  // namespace intrincheck::suites
