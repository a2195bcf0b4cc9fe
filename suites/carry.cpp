// Extended-precision arithmetic. The carry in is a last operand, and the carry out a second result.
#include "reference/ops/integer.hpp"
#include "suites/modifiers.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {
namespace {

constexpr Type flag = scalar(unsigned_format(1));

/// A subtraction's borrow is set and read by subtractions, since the ISA does not relate it to a carry.
std::string sequence(const Form& f, std::size_t sources, bool takes_carry, bool subtracts) {
  const std::string carry = "$" + std::to_string(sources);
  std::string code;
  if (takes_carry)
    code = ".reg .b32 t; " +
           (subtracts ? "sub.cc.u32 t, 0, " + carry : "add.cc.u32 t, 0xffffffff, " + carry) + "; ";
  code += f.name() + (sources == 3 ? " @0, $0, $1, $2;" : " @0, $0, $1;");
  if (f.has("cc")) code += subtracts ? " subc.u32 @1, 0, 0; and.b32 @1, @1, 1;" : " addc.u32 @1, 0, 0;";
  return code;
}

Draft carrying(const Form& f) {
  const Type type = f.type();
  const bool multiplies = f.opcode().starts_with("mad");
  const bool subtracts = f.opcode().starts_with("sub");
  const bool takes_carry = f.opcode().ends_with('c');
  const std::size_t sources = multiplies ? 3 : 2;
  std::vector<Type> operands = times(sources, type);
  if (takes_carry) operands.push_back(flag);
  std::vector<Type> results{type};
  if (f.has("cc")) results.push_back(flag);

  const auto meaning = [=, skipped = f.has("hi") ? type.width : 0](const Terms& x) {
    const Term first =
        multiplies ? field(wrap(x[0], type.format) * wrap(x[1], type.format), skipped, type.width) : x[0];
    const Term second = x[sources - 1] + (takes_carry ? x.back() : 0);
    Outcomes outcomes = with_carry(subtracts ? first - second : first + second, type.width);
    if (results.size() == 1) outcomes.pop_back();
    return outcomes;
  };
  return Draft(results, operands, meaning)
      .code(sequence(f, sources, takes_carry, subtracts))
      .helpers("add.cc.u32 sub.cc.u32 addc.u32 subc.u32 and.b32");
}

}  // namespace

void declare_carry(Catalog& catalog) {
  Table(catalog, "carry")
      .ptx(
          "{add.cc,sub.cc,addc,subc,addc.cc,subc.cc}.{u32,s32,u64,s64} mad.{lo,hi}.cc.{u32,s32,u64,s64} "
          "madc.{lo,hi}{,.cc}.{u32,s32,u64,s64}",
          "the unsigned sum or difference with the carry in, and with .cc the carry out (PTX ISA 9.7.2)",
          carrying);
}

}  // namespace intrincheck::suites
