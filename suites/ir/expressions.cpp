// Small expressions that LLVM lowers as one idiom, or folds.
#include "generators/edges.hpp"
#include "harness/kernel/text.hpp"
#include "suites/ir/spelling.hpp"

namespace intrincheck::suites::ir {
namespace {

class Expressions {
 public:
  explicit Expressions(const Catalog& catalog) : catalog_(catalog) {}

  void add(const std::string& patterns) {
    for (const Form& form : expand(patterns))
      kernels_.emplace_back(parse_program(form.name(), catalog_, std::array{Path::ir}));
  }

  void add_idioms(Type type) {
    const std::string suffix = ir_suffix(type);
    const std::string truth = ir_suffix(like(type, pred));
    // Vectors that fill one register have lowerings of their own for each comparison.
    const std::string relations =
        type.width == 32 ? "{eq,ne,slt,sle,sgt,sge,ult,ule,ugt,uge}" : "{eq,slt,ugt}";
    add("{sext,zext}." + suffix + "." + truth + "(icmp." + relations + "." + suffix + "(a,b))");
    add("fsh{l,r}." + suffix + "(a,a,b)");
    if (type.lanes == 1 || type.width > 64) return;
    for (const Bits lane :
         {Bits{0}, type.format.sign_bit(), type.format.sign_bit() - 1, low_mask(type.format.width)}) {
      const Bits splat = lane * (type.mask() / low_mask(type.format.width));
      const std::string constant = hex_of({&splat, 1});
      add("{xor,add,smax}." + suffix + "(a," + constant + ") sext." + suffix + "." + truth +
          "(icmp.{eq,slt}." + suffix + "(a," + constant + "))");
    }
  }

  /// Zeros, ones, infinities and NaNs, for the constant folder.
  void add_folded(const Op& op) {
    constexpr std::size_t count = 8;
    const std::vector<Bits> edges = edges_of(op.operands.front());
    for (const Bits edge : std::span(edges).first(count)) {
      Program program;
      program.give(program.call(op, {Operand::of_constant({edge})}));
      kernels_.emplace_back(std::move(program));
    }
  }

  std::vector<Kernel> take() { return std::move(kernels_); }

 private:
  const Catalog& catalog_;
  std::vector<Kernel> kernels_;
};

}  // namespace

std::vector<Kernel> expressions(const Catalog& catalog) {
  Expressions all(catalog);
  for (const int width : {8, 16, 32, 64}) {
    for (const int count : lane_counts) all.add_idioms(ir_vector(integer(width), count));
  }
  for (const Op& op : catalog.ops()) {
    if (op.family == "ir_nvvm" && op.operands.size() == 1 && op.operands.front().format.is_float())
      all.add_folded(op);
  }
  return all.take();
}

}  // namespace intrincheck::suites::ir
