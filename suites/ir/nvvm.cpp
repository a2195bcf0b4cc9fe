// The llvm.nvvm intrinsics, each of which stands for one PTX instruction.
#include "harness/support/text.hpp"
#include "suites/ir/spelling.hpp"

namespace intrincheck::suites::ir {
namespace {

void called(Draft& op, const Form& f) {
  op.op().name.clear();
  op = call(op, "llvm." + f.name());
  op.library();
  op.op().stem = f.name().substr(0, f.name().find('.', f.name().find('.') + 1));
  const Conversion to_nearest{op.op().operands.front().format, op.op().results.front().format};
  if (f.has("rz") && !to_nearest.from.is_float())
    op.buggy_semantics(conversion(to_nearest, scalar(to_nearest.to), scalar(to_nearest.from)).op().meaning);
}

/// A dot product's operands are vectors to the generators, and i32 to LLVM.
void nvvm_dot_product(Draft& op, const std::string& callee, const std::string& selector) {
  Op& declared = op.op();
  declared.name.clear();
  op.code("%#a = bitcast " + ir_type(declared.operands[0]) + " $0 to i32\n%#b = bitcast " +
          ir_type(declared.operands[1]) + " $1 to i32\n@0 = call i32 " + callee + "(i32 %#a, i32 %#b, " +
          selector + "i32 $2)");
  op.helpers("prmt.b32");
}

void declare_dot_products(Table& table) {
  static constexpr std::string_view first_release = "20";
  table.ir_twins("nvvm.idp4a.{u,s}.{u,s}", "dp4a.{u32,s32}.{u32,s32}", [](Draft& op, const Form& f) {
    nvvm_dot_product(op, "@llvm." + f.name(), "");
    op.op().declaration = "declare i32 @llvm." + f.name() + "(i32, i32, i32)";
    op.op().first_release = first_release;
  });
  table.ir_twins("nvvm.idp2a.{lo,hi}.{u,s}.{u,s}", "dp2a.{lo,hi}.{u32,s32}.{u32,s32}",
                 [](Draft& op, const Form& f) {
                   const std::string function = "@llvm.nvvm.idp2a." + f[1] + "." + f[2];
                   nvvm_dot_product(op, function, f.has("hi") ? "i1 true, " : "i1 false, ");
                   op.op().declaration = "declare i32 " + function + "(i32, i32, i1, i32)";
                   op.op().first_release = first_release;
                 });
  table.ir_twins(
      "asm.{dp4a,dp2a.lo,dp2a.hi}.{u32,s32}.{u32,s32}", "{dp4a,dp2a.lo,dp2a.hi}.{u32,s32}.{u32,s32}",
      [](Draft& op, const Form&) {
        nvvm_dot_product(
            op, "asm \"" + op.op().selection.instruction + R"( ${0}, ${1}, ${2}, ${3};", "=r,r,r,r")", "");
      });
}

}  // namespace

void declare_nvvm(Catalog& catalog) {
  Table table(catalog, "ir_nvvm");
  const auto declare = [&](const std::string& intrinsics, const std::string& instructions) {
    table.ir_twins("nvvm." + intrinsics, instructions, called);
  };
  const std::string modes = ".{rn,rz,rm,rp}";
  const std::string whole_modes = "cvt.{rni,rzi,rmi,rpi}";
  declare("{add,mul,div,fma,rcp,sqrt}" + modes + "{.f,.ftz.f,.d}",
          "{add,mul,div,fma,rcp,sqrt}" + modes + "{.f32,.ftz.f32,.f64}");
  declare("f{min,max}{.f,.ftz.f,.d}", "{min,max}{.f32,.ftz.f32,.f64}");
  declare("{floor,ceil,trunc}{.f,.ftz.f,.d}", "cvt.{rmi,rpi,rzi}{.f32.f32,.ftz.f32.f32,.f64.f64}");
  declare("saturate{.f,.ftz.f,.d}", "cvt{.sat.f32.f32,.ftz.sat.f32.f32,.sat.f64.f64}");
  declare("d2f" + modes + "{,.ftz}", "cvt" + modes + "{,.ftz}.f32.f64");
  for (const Form& pair : expand("{i/s32,ui/u32,ll/s64,ull/u64}")) {
    const std::string name(split(pair[0], "/").front());
    const std::string type = "." + std::string(split(pair[0], "/").back());
    declare("f2" + name + modes + "{,.ftz}", whole_modes + "{,.ftz}" + type + ".f32");
    declare("d2" + name + modes, whole_modes + type + ".f64");
    declare(name + "2f" + modes, "cvt" + modes + ".f32" + type);
    declare(name + "2d" + modes, "cvt" + modes + ".f64" + type);
    declare("mulhi." + name, "mul.hi" + type);
  }
  declare("{mul24,sad}.{i,ui}", "{mul24.lo,sad}.{s32,u32}");
  declare("fns", "fns.b32");
  declare("ff2f16x2.{rn,rz}{,.relu}", "cvt.{rn,rz}{,.relu}.f16x2.f32");
  table.ir_twins("nvvm.prmt", "prmt.b32", [](Draft& op, const Form& f) {
    op.op().operands = times(3, word);
    called(op, f);
  });
  declare_dot_products(table);
}

}  // namespace intrincheck::suites::ir
