// The dense matrix instructions, and the WMMA builtins. Each pattern's first choice is its shape.
#include <charconv>

#include "harness/support/text.hpp"
#include "suites/modifiers.hpp"
#include "suites/suites.hpp"
#include "suites/tensor_kernels.hpp"

namespace intrincheck::suites {
namespace {

constexpr std::string_view float_rule =
    "the sum, in any order and rounding, with at least the precision of the result, or for wgmma of fp8 more "
    "than that of f16; a NaN gives a NaN "
    "(PTX ISA 9.7.14.5.14 and 9.7.15.5.2)";
constexpr std::string_view integer_rule =
    "the exact sum, wrapped or with .satfinite clamped (PTX ISA 9.7.14.5.14 and 9.7.15.5.2)";
constexpr std::string_view double_rule = "a fused multiply-add for each product (PTX ISA 9.7.14.5.14)";

Format format_named(std::string_view name) {
  if (name == "s4" || name == "u4") return name == "s4" ? signed_format(4) : unsigned_format(4);
  if (name == "b1") return u32;
  return name == "tf32" ? f32 : type_named(name).format;
}

/// The types are the last words but for a bit operation: d, a, b and c, or d, a and b, or d and both factors.
Tile tile_of(const Form& f) {
  Tile tile;
  const std::vector<std::string_view> sizes = split(f[0], "mnk");
  for (std::size_t i = 0; int* size : {&tile.m, &tile.n, &tile.k}) {
    const std::string_view digits = sizes.at(i++);
    std::from_chars(digits.begin(), digits.end(), *size);
  }
  std::vector<std::string_view> names = split(f.name(), ".");
  std::erase_if(names, [](std::string_view name) {
    return name.size() > 4 || name.back() > '9' || name.front() == 'm';
  });
  const auto vector = [&](std::string_view name) {
    return packed(format_named(name), name == "b1" ? tile.k / 32 : tile.k);
  };
  tile.types = {vector(names.at(1)), vector(names.at(names.size() == 2 ? 1 : 2)),
                format_named(names.at(names.size() == 4 ? 3 : 0)), format_named(names.front()),
                f.has("tf32")};
  // PTX ISA 9.2 promises only more than half precision.
  if (f.has("wgmma") && tile.types.a.format.width == 8 && tile.types.d == f32)
    tile.types.short_precision = f16.precision() + 1;
  return tile;
}

/// Where the instruction is not the hardware's own, this follows the code that ptxas emits for it.
Accumulation on_sm_90(const Form& f, const Tile& tile) {
  const Format format = tile.types.a.format;
  if (format == f16 && tile.k == 4) return {.block = tile.types.d == f16 ? 2 : 4, .uses_fma = true};
  if (format.width == 8 && f.has("wgmma")) return {.block = 32, .kept_bits = 13, .sum_bits = 13};
  if (format.width == 8) return {.block = tile.k / 2, .run = 2, .widened = f16, .adds_c_last = true};
  return {.block = tile.types.is_tf32 && f.has("sync") && !f.has("aligned") ? 4 : 16};
}

LaneMeaning meaning_of(const Form& f, const Tile& tile) {
  const DotTypes types = tile.types;
  if (types.d == f64)
    return [types, rounding = f.rounding()](const Terms& x) { return double_dot(types.a, rounding, x); };
  if (types.d.is_float())
    return [types, model = on_sm_90(f, tile)](const Terms& x) { return float_dot(types, model, x); };
  if (const Boolean boolean = boolean_of(f)) {
    return [=](const Terms& x) {
      Term sum = x[2];
      for (int lane = 0; lane < types.a.lanes; ++lane)
        sum = sum + count_ones(boolean(lane_of(x[0], types.a, lane), lane_of(x[1], types.b, lane)), 32);
      return sum;
    };
  }
  return [types, clamps = f.has("satfinite")](const Terms& x) {
    return clamps ? clamp(integer_dot(types, x), s32) : integer_dot(types, x);
  };
}

Draft dot_product(const Form& f, std::string (*code)(const Form&, const Tile&)) {
  const Tile tile = tile_of(f);
  const DotTypes& types = tile.types;
  Draft op = whole(scalar(types.d), {types.a, types.b, scalar(types.c)}, meaning_of(f, tile));
  op.op().threads = f.has("wgmma") ? 128 : 32;
  if (types.d == f64) op.unobserved();
  if (types.d.is_float() && types.d != f64)
    op.op().interval = [types](const Terms& x) { return float_dot_interval(types, x); };
  return op.shape(Shape::dot).wrapped(code(f, tile), tile_declarations);
}

void declare_mma(Table& table) {
  const auto declare = [&](int since, std::string_view rule,
                           std::initializer_list<std::string_view> patterns) {
    for (const std::string_view pattern : patterns)
      table.ptx("mma.sync.aligned." + std::string(pattern), rule, [&](const Form& f) {
        Draft op = dot_product(f, mma_code).since(since);
        const bool is_late_fp8 = since == 89 && (f[0] == "m16n8k16" || f.has("f16"));
        return is_late_fp8 ? op.released_in("12.8") : op;
      });
  };
  declare(70, float_rule, {"{m8n8k4}.{row,col}.{row,col}.{f16.f16.f16.f16,f32.f16.f16.f16,f32.f16.f16.f32}"});
  declare(75, float_rule, {"{m16n8k8}.row.col.{f16.f16.f16.f16,f32.f16.f16.f32}"});
  declare(80, float_rule,
          {"{m16n8k16}.row.col.{f16.f16.f16.f16,f32.f16.f16.f32}",
           "{m16n8k4,m16n8k8}.row.col.f32.tf32.tf32.f32", "{m16n8k8,m16n8k16}.row.col.f32.bf16.bf16.f32"});
  declare(89, float_rule,
          {"{m16n8k16,m16n8k32}.row.col.f16.{e4m3,e5m2}.{e4m3,e5m2}.f16",
           "{m16n8k16,m16n8k32}.row.col.f32.{e4m3,e5m2}.{e4m3,e5m2}.f32"});
  declare(80, double_rule, {"{m8n8k4}.row.col{,.rn,.rz,.rm,.rp}.f64.f64.f64.f64"});
  declare(90, double_rule, {"{m16n8k4,m16n8k8,m16n8k16}.row.col{,.rn,.rz,.rm,.rp}.f64.f64.f64.f64"});
  declare(75, integer_rule,
          {"{m8n8k16}.row.col{,.satfinite}.s32.{u8,s8}.{u8,s8}.s32",
           "{m8n8k32}.row.col{,.satfinite}.s32.{u4,s4}.{u4,s4}.s32",
           "{m8n8k128}.row.col.s32.b1.b1.s32.xor.popc"});
  declare(80, integer_rule,
          {"{m16n8k16,m16n8k32}.row.col{,.satfinite}.s32.{u8,s8}.{u8,s8}.s32",
           "{m16n8k32,m16n8k64}.row.col{,.satfinite}.s32.{u4,s4}.{u4,s4}.s32",
           "{m8n8k128}.row.col.s32.b1.b1.s32.and.popc",
           "{m16n8k128,m16n8k256}.row.col.s32.b1.b1.s32.{xor,and}.popc"});
}

void declare_wgmma(Table& table) {
  const auto declare = [&](std::string_view rule, std::initializer_list<std::string_view> patterns) {
    for (const std::string_view pattern : patterns) {
      table.ptx("wgmma.mma_async.sync.aligned." + std::string(pattern), rule, [](const Form& f) {
        return dot_product(f, wgmma_code).only_on({sm(90), sm(90), Features::specific});
      });
    }
  };
  declare(float_rule, {"{m64n8k16}.{f16,f32}.f16.f16", "{m64n8k16}.f32.bf16.bf16", "{m64n8k8}.f32.tf32.tf32",
                       "{m64n8k32}.{f16,f32}.{e4m3,e5m2}.{e4m3,e5m2}"});
  declare(integer_rule, {"{m64n8k32}{,.satfinite}.s32.{u8,s8}.{u8,s8}", "{m64n8k256}.s32.b1.b1.and.popc"});
}

/// "mma_sync.m16n16k16.f32.f16": the accumulator's type, then the factors'.
void declare_wmma(Table& table) {
  const auto declare = [&](int since, std::string_view rule, std::string_view patterns) {
    table.cuda(patterns, rule, [&](const Form& f) {
      return dot_product(f, wmma_code).since(since).header("mma.h").selects("wmma.mma.*", since);
    });
  };
  declare(70, float_rule, "mma_sync.{m16n16k16,m32n8k16,m8n32k16}.{f16,f32}.{f16}");
  declare(80, float_rule,
          "mma_sync.{m16n16k16,m32n8k16,m8n32k16}.{f32}.{bf16} mma_sync.{m16n16k8}.{f32}.{tf32}");
  declare(80, double_rule, "mma_sync.{m8n8k4}.{f64}.{f64}");
  declare(72, integer_rule, "mma_sync.{m16n16k16,m32n8k16,m8n32k16}.{s32}.{s8,u8}{,.satfinite}");
  declare(75, integer_rule,
          "mma_sync.{m8n8k32}.{s32}.{s4,u4}{,.satfinite} bmma_sync.{m8n8k128}.{s32}.{b1}.xor");
  declare(80, integer_rule, "bmma_sync.{m8n8k128}.{s32}.{b1}.and");
}

}  // namespace

void declare_tensor(Catalog& catalog) {
  Table mma(catalog, "mma");
  declare_mma(mma);
  declare_wmma(mma);
  Table wgmma(catalog, "wgmma");
  declare_wgmma(wgmma);
}

}  // namespace intrincheck::suites
