// LLVM's integer instructions and intrinsics, over every width and vector length.
#include "harness/support/text.hpp"
#include "reference/ops/integer.hpp"
#include "suites/ir/spelling.hpp"

namespace intrincheck::suites::ir {
namespace {

constexpr Format signedness(bool is_signed, Format format) {
  return is_signed ? signed_format(format.width) : unsigned_format(format.width);
}

Term exact_result(std::string_view operation, const Term& a, const Term& b) {
  if (operation == "add") return a + b;
  if (operation == "sub") return a - b;
  return operation == "mul" ? a * b : a << b;
}

/// A shift count is an operand of the shifted type, of which small values matter most.
Type counts_for(Type type) { return {type.format, type.lanes, type.width, type.format != pred}; }

/// "add.nsw.i32" as "add nsw".
std::string opcode_of(const Form& f) {
  return replace_all(f.name().substr(0, f.name().rfind('.')), ".", " ");
}

Draft wrapping(const Form& f, Type type) {
  const bool shifts = f[0] == "shl";
  const Format checked = signedness(f.has("nsw"), type.format);
  const auto meaning = [=, operation = f[0], is_checked = !f[1].empty()](const Terms& x) {
    const Term exact =
        exact_result(operation, wrap(x[0], checked), shifts ? min(x[1], checked.width) : wrap(x[1], checked));
    return unspecified_if(
        (shifts ? x[1] >= checked.width : 0) | (is_checked ? exact != wrap(exact, checked) : 0), exact);
  };
  return instruction(lanes(type, {type, shifts ? counts_for(type) : type}, meaning), opcode_of(f));
}

Draft right_shift(const Form& f, Type type) {
  const Format read = signedness(f[0] == "ashr", type.format);
  const auto meaning = [read, is_exact = f.has("exact")](const Terms& x) {
    const Term count = min(x[1], read.width);
    const Term shifted = wrap(x[0], read) >> count;
    return unspecified_if((x[1] >= read.width) | (is_exact ? (shifted << count) != wrap(x[0], read) : 0),
                          shifted);
  };
  return instruction(lanes(type, {type, counts_for(type)}, meaning), opcode_of(f));
}

Draft division(const Form& f, Type type) {
  const Format read = signedness(f[0] == "s", type.format);
  const auto meaning = [read, divides = f[1] == "div", is_exact = f.has("exact")](const Terms& x) {
    const Outcome rest = truncated_remainder(wrap(x[0], read), wrap(x[1], read));
    return divides ? unspecified_if(is_exact ? rest.value != 0 : 0,
                                    integer_divide(wrap(x[0], read), wrap(x[1], read)))
                   : rest;
  };
  // One lane's undefined behaviour is that of the whole vector.
  const auto undefined = [type, read](const Terms& x) {
    Term any = 0;
    for (int lane = 0; lane < type.lanes; ++lane) {
      const Term divisor = wrap(lane_of(x[1], type, lane), read);
      any =
          any | (divisor == 0) | ((wrap(lane_of(x[0], type, lane), read) == lowest(read)) & (divisor == -1));
    }
    return any;
  };
  return instruction(lanes(type, {type, type}, meaning).undefined_if(undefined).shape(Shape::quotient),
                     opcode_of(f));
}

void declare_instructions(Table& table, Type type) {
  const std::string suffix = "." + ir_suffix(type);
  const auto of = [type](Draft (*define)(const Form&, Type)) {
    return [=](const Form& f) { return define(f, type); };
  };
  table.ir("{add,sub,mul,shl}{,.nsw,.nuw}" + suffix,
           "wraps; poison on an overflow that a flag rules out, or a count of the width or more (LangRef, "
           "binary operations)",
           of(wrapping));
  table.ir(
      "{lshr,ashr}{,.exact}" + suffix,
      "poison for a count of the width or more, or with exact if a set bit is lost (LangRef, lshr and ashr)",
      of(right_shift));
  table.ir("{s,u}{div}{,.exact}" + suffix + " {s,u}{rem}" + suffix,
           "rounds toward zero; undefined for a zero divisor or an overflow (LangRef, sdiv to urem)",
           of(division));
  table.ir("{and,or,xor}" + suffix, "the operation on each bit (LangRef, bitwise operations)",
           [&](const Form& f) {
             return instruction(
                 lanes(type, {type, type},
                       [operation = boolean_of(f)](const Terms& x) { return operation(x[0], x[1]); }),
                 f[0]);
           });
  table.ir("icmp.{}{eq,ne}" + suffix + " icmp.{s,u}{lt,le,gt,ge}" + suffix,
           "the comparison of each lane (LangRef, icmp)", [&](const Form& f) {
             const auto meaning = [relation = relation_named(f[1]),
                                   read = signedness(f[0] == "s", type.format)](const Terms& x) {
               return integer_compare(relation, wrap(x[0], read), wrap(x[1], read));
             };
             Draft op = lanes(like(type, pred), {type, type}, meaning);
             if (f[0] == "s" && type.format.width == 8 && type.lanes >= 4) {
               op.buggy_semantics(lanewise(like(type, pred), {type, type},
                                           [relation = relation_named(f[1])](const Terms& x) {
                                             return integer_compare(relation, x[0], x[1]);
                                           }));
             }
             return instruction(op, opcode_of(f));
           });
}

Draft with_overflow(const Form& f, Type type) {
  const Format read = signedness(f[0] == "s", type.format);
  const auto exact = [read, operation = f[1]](const Terms& x) {
    return exact_result(operation, wrap(x[0], read), wrap(x[1], read));
  };
  Draft op = lanes(type, {type, type}, exact);
  const Meaning flags = lanewise(like(type, pred), {type, type},
                                 [=](const Terms& x) { return exact(x) != wrap(exact(x), read); });
  op.op().results.push_back(like(type, pred));
  op.op().meaning = [values = op.op().meaning, flags](const Terms& x) {
    return Outcomes{values(x).front(), flags(x).front()};
  };
  return op;
}

/// Applies a function of patterns of at most 64 bits to the halves of a wider one.
Term by_halves(const Term& bits, int width, const std::function<Term(const Term&, int)>& function,
               const std::function<Term(const Term&, const Term&)>& combine) {
  return width <= 64 ? function(bits, width)
                     : combine(function(field(bits, 0, 64), 64), function(field(bits, 64, 64), 64));
}

void declare_intrinsics(Table& table, Type type) {
  const std::string suffix = "." + ir_suffix(type);
  const Format format = type.format;
  const int width = format.width;
  const auto declare = [&](const std::string& patterns, std::string_view rule,
                           const Table::Definition& define, const std::string& more = "") {
    table.ir(patterns + suffix, rule,
             [&](const Form& f) { return call(define(f), "llvm." + f.name(), more); });
  };
  const auto unary = [&](const std::string& name, const std::function<Term(const Term&)>& function,
                         const std::string& more = "") {
    declare(
        name, "defined for every operand (LangRef, bit manipulation intrinsics and llvm.abs)",
        [&](const Form&) {
          return lanes(type, {type}, [function](const Terms& x) { return function(x[0]); });
        },
        more);
  };
  declare(
      "{s,u}{add,sub,shl}.sat",
      "the exact result, clamped; poison for a count of the width or more (LangRef, saturation intrinsics)",
      [&](const Form& f) {
        const bool shifts = f[1] == "shl";
        return lanes(type, {type, shifts ? counts_for(type) : type},
                     [=, read = signedness(f[0] == "s", format), operation = f[1]](const Terms& x) {
                       const Term exact = exact_result(operation, wrap(x[0], read),
                                                       shifts ? min(x[1], width) : wrap(x[1], read));
                       return unspecified_if(shifts ? x[1] >= width : 0, clamp(exact, read));
                     });
      });
  declare("{s,u}{add,sub,mul}.with.overflow",
          "the wrapped result, and whether it wrapped (LangRef, overflow intrinsics)",
          [&](const Form& f) { return with_overflow(f, type); });
  declare("{s,u}{min,max}", "the smaller or larger (LangRef, llvm.smax to llvm.umin)", [&](const Form& f) {
    return lanes(
        type, {type, type}, [read = signedness(f[0] == "s", format), is_max = f[1] == "max"](const Terms& x) {
          return is_max ? max(wrap(x[0], read), wrap(x[1], read)) : min(wrap(x[0], read), wrap(x[1], read));
        });
  });
  declare("fsh{l,r}",
          "the high or low half of {a, b} shifted by c modulo the width (LangRef, llvm.fshl and llvm.fshr)",
          [&](const Form& f) {
            return lanes(type, {type, type, counts_for(type)}, [width, left = f[0] == "l"](const Terms& x) {
              const Term count = x[2] & (width - 1);
              return ((x[0] << width) | x[1]) >> (left ? width - count : count);
            });
          });
  const auto reversed = [width](int group) {
    return [=](const Term& a) {
      return by_halves(
          a, width, [=](const Term& half, int bits) { return reverse(half, bits, group); },
          [](const Term& low, const Term& high) { return (low << 64) | high; });
    };
  };
  unary("abs", [=](const Term& a) { return abs(as_signed(a, format)); }, "i1 false");
  unary("ctlz", [=](const Term& a) { return width - bit_length(a); }, "i1 false");
  unary(
      "cttz", [=](const Term& a) { return select(a == 0, width, find_first_set(a, width) - 1); }, "i1 false");
  unary("ctpop", [=](const Term& a) {
    return by_halves(a, width, count_ones, [](const Term& low, const Term& high) { return low + high; });
  });
  unary("bitreverse", reversed(1));
  if (width >= 16) unary("bswap", reversed(8));
}

/// One byte into its slot, where nothing else may be touched.
void declare_unaligned(Table& table, Type type) {
  const std::string pointer =
      "%#bytes = bitcast i64* &slot to i8*\n%#odd = getelementptr i8, i8* %#bytes, i32 1\n%#p = bitcast i8* "
      "%#odd to " +
      ir_type(type) + "*\n";
  const std::string access = ir_type(type) + "* %#p, align 1";
  const Type slot = type_named("b64");
  constexpr std::string_view rule = "an access with align 1 works at any address (LangRef, load and store)";
  table.ir("load.align1." + ir_suffix(type), rule, [&](const Form&) {
    return whole(type, {slot}, [type](const Terms& x) { return field(x[0], 8, type.width); })
        .code(replace_all(pointer, "&slot", "&0") + "@0 = load " + ir_type(type) + ", " + access)
        .chained(Chaining::never);
  });
  table.ir("store.align1." + ir_suffix(type), rule, [&](const Form&) {
    return whole(slot, {type},
                 [type](const Terms& x) { return (x[0] << 8) | (poison & ~(type.mask() << 8)); })
        .code(replace_all(pointer, "&slot", "&out") + "store " + ir_type(type) + " $0, " + access)
        .chained(Chaining::never);
  });
}

}  // namespace

void declare_integers(Catalog& catalog) {
  Table table(catalog, "ir_int");
  for (const int width : integer_widths) {
    for (const int count : lane_counts) {
      const Type type = ir_vector(integer(width), count);
      declare_instructions(table, type);
      declare_intrinsics(table, type);
      if (width > 1 && (type.width == 16 || type.width == 32)) declare_unaligned(table, type);
    }
  }
}

}  // namespace intrincheck::suites::ir
