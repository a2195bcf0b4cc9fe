// Counting, finding, extracting and permuting bits.
#include "reference/ops/buggy.hpp"
#include "suites/modifiers.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {
namespace {

void declare_counts(Table& table) {
  table.ptx("popc.{b32,b64}", "the number of set bits (PTX ISA 9.7.1.14)", [](const Form& f) {
    return each_lane(scalar(u32), {f.type()},
                     [width = f.type().width](const Terms& x) { return count_ones(x[0], width); })
        .assembles_to("POPC");
  });
  table.ptx("clz.{b32,b64}", "the number of leading zeros (PTX ISA 9.7.1.15)", [](const Form& f) {
    return each_lane(scalar(u32), {f.type()},
                     [width = f.type().width](const Terms& x) { return width - bit_length(x[0]); });
  });
  table.ptx("bfind{,.shiftamt}.{u32,u64,s32,s64}",
            "the position of the highest bit that is not a sign bit, or its distance from the top; else -1 "
            "(PTX ISA 9.7.1.16)",
            [](const Form& f) {
              return each_lane(scalar(s32), {f.type()},
                               [width = f.type().width, as_shift = f.has("shiftamt")](const Terms& x) {
                                 return find_top_bit(x[0], width, as_shift);
                               });
            });
  table.ptx(
      "fns.b32",
      "the position of the nth set bit from the base, else -1; undefined for a base above 31 (PTX ISA "
      "9.7.1.17)",
      [](const Form&) {
        return each_lane(scalar(u32), {word, amount, Type{s32, 1, 32, true}},
                         [](const Terms& x) { return find_nth_set(x[0], x[1], x[2]); })
            .buggy_semantics([](const Terms& x) { return Outcomes{buggy_find_nth_set(x[0], x[1], x[2])}; });
      });
  table.ptx("brev.{b32,b64}", "the bits in reverse order (PTX ISA 9.7.1.18)", [](const Form& f) {
    return each_lane(f.type(), {f.type()},
                     [width = f.type().width](const Terms& x) { return reverse(x[0], width, 1); })
        .assembles_to("BREV");
  });

  table.twins("__{popc,popcll,clz,clzll,brev,brevll}", "{popc,clz,brev}.{b32,b64}");
  table.twins("__fns", "fns.b32");
  table.cuda("__ffs{,ll}",
             "one more than the position of the lowest set bit, or 0 (CUDA Math API, integer intrinsics)",
             [](const Form& f) {
               const Type type = scalar(signed_format(f[0].empty() ? 32 : 64));
               return whole(scalar(s32), {type},
                            [type](const Terms& x) { return find_first_set(x[0], type.width); });
             });
}

void declare_fields(Table& table) {
  table.ptx("bfe.{u32,u64,s32,s64}",
            "the field of c bits from bit b, extended; b and c are at most 255 (PTX ISA 9.7.1.19)",
            [](const Form& f) {
              return each_lane(f.type(), {f.type(), amount, amount},
                               [format = f.type().format](const Terms& x) {
                                 return extract_field(x[0], format, x[1], x[2]);
                               });
            });
  table.ptx(
      "bfi.{b32,b64}", "b with d bits of a put in from bit c; c and d are at most 255 (PTX ISA 9.7.1.20)",
      [](const Form& f) {
        return each_lane(
            f.type(), {f.type(), f.type(), amount, amount},
            [width = f.type().width](const Terms& x) { return insert_field(x[0], x[1], width, x[2], x[3]); });
      });
  table.ptx("szext.{clamp,wrap}.{u32,s32}", "the low b bits of a, extended (PTX ISA 9.7.1.21)",
            [](const Form& f) {
              return whole(f.type(), {f.type(), amount},
                           [is_signed = f.has("s32"), excess = excess_of(f)](const Terms& x) {
                             return extend_low_bits(x[0], is_signed, x[1], excess);
                           });
            });
  table.ptx("bmsk.{clamp,wrap}.b32", "b set bits from bit a (PTX ISA 9.7.1.22)", [](const Form& f) {
    return whole(word, {amount, amount},
                 [excess = excess_of(f)](const Terms& x) { return field_mask(x[0], x[1], excess); });
  });
}

void declare_permutations(Table& table) {
  const std::vector<Type> operands{type_named("b8x4"), type_named("b8x4"), word};
  table.ptx("prmt.b32",
            "each nibble of c picks a byte of {b, a}, or with its top bit that byte's sign (PTX ISA 9.7.9.7)",
            [&](const Form&) {
              return whole(word, operands, [](const Terms& x) { return permute_bytes(x[0], x[1], x[2]); });
            });
  table.ptx("prmt.b32.{f4e,b4e,rc8,ecl,ecr,rc16}",
            "the two low bits of c pick a row of the mode's table (PTX ISA 9.7.9.7)", [&](const Form& f) {
              using enum PermuteMode;
              const auto mode = f.pick<PermuteMode>(
                  {{"f4e", f4e}, {"b4e", b4e}, {"rc8", rc8}, {"ecl", ecl}, {"ecr", ecr}, {"rc16", rc16}});
              return whole(word, operands, [mode](const Terms& x) {
                return permute_bytes(x[0], x[1], mode_selectors(mode, x[2]));
              });
            });

  table.twins("__byte_perm", "prmt.b32", [](Draft& op, const Form&) {
    op.op().rule =
        "the low three bits of each nibble of s pick a byte of {y, x} (CUDA Math API, integer intrinsics)";
    op.op().meaning = [](const Terms& x) { return Outcomes{permute_bytes(x[0], x[1], x[2] & 0x7777)}; };
    op.helpers("and.b32");
  });
  table.cuda("__nv_bswap{16,32,64}", "the bytes in reverse order (CUDA Math API, integer intrinsics)",
             [](const Form& f) {
               const Type type = type_named("b" + f[0]);
               return whole(type, {type}, [type](const Terms& x) { return reverse(x[0], type.width, 8); })
                   .released_in("12.8");
             });
}

}  // namespace

void declare_bits(Catalog& catalog) {
  Table bits(catalog, "bit");
  declare_counts(bits);
  declare_fields(bits);
  Table permutations(catalog, "prmt");
  declare_permutations(permutations);
}

}  // namespace intrincheck::suites
