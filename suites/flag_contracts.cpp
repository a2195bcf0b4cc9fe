// What compilers' floating-point flags make of particular ops. harness/op/contract.cpp has the rules for all.
#include <cmath>
#include <numbers>
#include <stdexcept>

#include "reference/ops/float_bits.hpp"
#include "reference/ops/llvm.hpp"
#include "suites/bounds.hpp"
#include "suites/modifiers.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {
namespace {

/// Gives an op another's contract. Its code stays, and no one instruction is expected of it.
void stand_for(Op& op, const Op& other) {
  op.rule = other.rule;
  op.meaning = other.meaning;
  op.buggy_semantics = other.buggy_semantics;
  op.approximation = other.approximation;
  op.flushed_meaning = nullptr;
  op.flushing = other.flushing;
  op.selection = {};
  op.stands_for = &other;
}

class Amendments {
 public:
  explicit Amendments(Catalog& catalog) : catalog_(catalog) {}

  Op& find(Path path, std::string_view id) {
    Op* const op = catalog_.find(path, id);
    if (op == nullptr) throw std::logic_error(std::string(id) + " is not declared");
    return *op;
  }

  void each(Path path, std::string_view patterns, const std::function<void(Op&, const Form&)>& change) {
    for (const Form& form : expand(patterns)) change(find(path, form.name()), form);
  }

  /// Adds to what flags do to an op.
  static void adapt(Op& op, std::function<void(Op&, const FloatFlags&)> more) {
    op.adapt = [earlier = op.adapt, more = std::move(more)](Op& copy, const FloatFlags& flags) {
      if (earlier) earlier(copy, flags);
      more(copy, flags);
    };
  }

 private:
  Catalog& catalog_;
};

/// NVCC manual 4.2.7: --ftz=true flushes single-precision subnormals.
void declare_flushing(Amendments& all) {
  all.each(Path::builtin,
           "operator{+,-,*,/}.f32 __f{add,sub,mul,div,rcp,sqrt,maf}_{rn,rz,rd,ru} fmaf sqrtf fdividef "
           "__double2float_{rn,rz,rd,ru} cast.f32.f64 __f{add,mul,fma}2_{rn,rz,rd,ru}",
           [&](Op& op, const Form&) {
             std::string name = op.name;
             op.flushed_meaning = all.find(Path::inline_asm, name.insert(name.find(".f32"), ".ftz")).meaning;
             op.flushing = Flushing::always;
           });
  all.each(Path::builtin,
           "__float2{int,uint,ll,ull}_{rn,rz,rd,ru} float2double.{rn,rz,rd,ru} cast.f64.f32 {ceil,floor}f "
           "{min,max}.f32 f{min,max}f __saturatef",
           [](Op& op, const Form&) { op.flushing = Flushing::always; });
  all.each(Path::builtin, "__fmaf_ieee_{rn,rz,rd,ru} __float_as_{int,uint} __{int,uint}_as_float",
           [](Op& op, const Form&) { op.flushing = Flushing::never; });
  all.each(Path::builtin, "contract{,.loop}.f32", [](Op& op, const Form&) {
    op.flushed_meaning = [](const Terms& x) {
      return Outcomes{contracted({.format = f32, .ftz = true}, x[0], x[1], x[2])};
    };
  });
  // Without subnormals, the neighbour of zero is the least normal number.
  all.each(Path::builtin, "nextafterf", [](Op& op, const Form&) {
    op.flushed_meaning = [next = op.meaning](const Terms& x) {
      const Term from = flushed(f32, x[0]);
      return Outcomes{transform(next({from, flushed(f32, x[1])}).front(), [&](const Term& bits) {
        const Term kept = flushed(f32, bits);
        return select((magnitude(f32, from) == 0) & (kept != bits), kept | f32.min_normal(), kept);
      })};
    };
  });
  all.each(Path::ir, "{fadd,fsub,fmul,fdiv,fma,sqrt,minnum,maxnum,minimum,maximum}.{f16,bf16,f32}",
           [&](Op& op, const Form& f) {
             Amendments::adapt(
                 op, [&twin = all.find(Path::ir, f[0] + ".ftz." + f[1])](Op& copy, const FloatFlags& flags) {
                   if (!flags.ftz) return;
                   stand_for(copy, twin);
                   copy.flushing = Flushing::never;
                 });
           });
}

/// CUDA Programming Guide 5.5.7 and 5.5.9.3, and the NVPTX back end's options.
void declare_approximations(Amendments& all) {
  const Op& full_range = all.find(Path::inline_asm, "div.full.f32");
  const Op& fast = all.find(Path::builtin, "__fdividef");
  const auto quotient = [&](Op& op, const Form&) {
    Amendments::adapt(op, [&](Op& copy, const FloatFlags& flags) {
      if (flags.division != Division::precise)
        stand_for(copy, flags.division == Division::fast ? fast : full_range);
    });
  };
  all.each(Path::builtin, "operator/.f32 fdividef", quotient);
  all.each(Path::ir, "fdiv.f32", quotient);

  const auto root = [](Op& op, const Form&) {
    Amendments::adapt(op, [](Op& copy, const FloatFlags& flags) {
      if (flags.precise_sqrt) return;
      Op bound =
          std::move(library_function(Form("", {}), scalar(f32), {Function::sqrt}, everywhere(ulps(1))).op());
      bound.rule = "the square root, within its bound (CUDA Programming Guide 5.5.7)";
      stand_for(copy, bound);
      copy.stands_for = nullptr;
    });
  };
  all.each(Path::builtin, "sqrtf", root);
  all.each(Path::ir, "sqrt.f32", root);

  all.each(
      Path::builtin, "{sin,cos,tan,sincos,log,log2,log10,exp,exp10,pow,tanh}f", [&](Op& op, const Form& f) {
        Amendments::adapt(
            op, [&intrinsic = all.find(Path::builtin, "__" + f.name())](Op& copy, const FloatFlags& flags) {
              if (flags.fast_functions) stand_for(copy, intrinsic);
            });
      });
}

/// cuda_bf16.h notes that these call sinf and cosf, which --use_fast_math replaces. The bound of the
/// intrinsic and the rounding to bf16 add up.
void declare_fast_halves(Amendments& all) {
  all.each(Path::builtin, "h{sin,cos}.bf16 h2{sin,cos}.bf16x2", [](Op& op, const Form&) {
    Amendments::adapt(op, [](Op& copy, const FloatFlags& flags) {
      if (!flags.fast_functions) return;
      const auto bound = [](const Arguments& x) {
        const double error = std::exp2(-21.41) + 0x1p-9;
        return std::fabs(x[0]) <= std::numbers::pi ? absolute(error) : outside;
      };
      copy.approximation = std::make_shared<const Approximation>(Approximation{
          copy.approximation->functions, bound, true, "2^-21.41 absolute for |a| <= pi, then rounded", true});
    });
  });
}

void declare_unfused(Amendments& all) {
  all.each(Path::builtin, "contract{,.loop}.{f16,f16x2,bf16,f32,f64}", [](Op& op, const Form&) {
    Amendments::adapt(op, [](Op& copy, const FloatFlags& flags) {
      // The half types' operators are inline PTX, which it is for ptxas to fuse.
      const Type type = copy.results.front();
      if (flags.fmad || type.format.width == 16) return;
      copy.rule = "rounded after the multiply as well (NVCC manual, --fmad=false)";
      const auto unfused = [type](bool ftz) {
        return lanewise(type, times(3, type),
                        [mode = FloatMode{.format = type.format, .ftz = ftz}](const Terms& x) {
                          const Outcome product = float_multiply(mode, x[0], x[1]);
                          return either(scalar(mode.format), float_add(mode, product.value, x[2]),
                                        float_add(mode, product.other, x[2]));
                        });
      };
      copy.meaning = unfused(false);
      copy.flushed_meaning = unfused(true);
    });
  });
}

}  // namespace

void declare_flag_contracts(Catalog& catalog) {
  Amendments all(catalog);
  declare_flushing(all);
  declare_approximations(all);
  declare_fast_halves(all);
  declare_unfused(all);
}

}  // namespace intrincheck::suites
