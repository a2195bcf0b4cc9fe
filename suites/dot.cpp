// Dot products of packed bytes.
#include "reference/ops/integer.hpp"
#include "suites/modifiers.hpp"
#include "suites/suites.hpp"

namespace intrincheck::suites {

void declare_dot(Catalog& catalog) {
  Table table(catalog, "dot");
  table.ptx("dp4a.{u32,s32}.{u32,s32} dp2a.{lo,hi}.{u32,s32}.{u32,s32}",
            "c plus the products of the lanes, each extended by its own type, wrapping at 32 bits (PTX ISA "
            "9.7.1.23 and 9.7.1.24)",
            [](const Form& f) {
              const int lanes = f.opcode() == "dp4a" ? 4 : 2;
              const Type a = packed({f.type(0).format.kind, static_cast<std::uint8_t>(32 / lanes)}, lanes);
              const Type b = packed({f.type(1).format.kind, 8}, 4);
              const Type sum = scalar(a.format.is_signed() || b.format.is_signed() ? s32 : u32);
              const int first = f.has("hi") ? 2 : 0;
              return whole(sum, {a, b, sum},
                           [=](const Terms& x) { return dot_product(a, x[0], b, x[1], first, x[2]); })
                  .assembles_to(lanes == 4 ? "IDP.4A*" : "IDP.2A*");
            });

  // CUDA has no builtin for the forms of mixed signedness.
  const auto with_types = [](std::string_view a, std::string_view b) {
    return [=](Draft& op, const Form& f) { op.code(call_with(f, {a, b, ""})); };
  };
  table.twins("__{dp4a,dp2a_lo,dp2a_hi}.u32", "{dp4a,dp2a.lo,dp2a.hi}.u32.u32");
  table.twins("__{dp4a,dp2a_lo,dp2a_hi}.s32", "{dp4a,dp2a.lo,dp2a.hi}.s32.s32", with_types("int", "int"));
  table.twins("__dp4a.uchar4", "dp4a.u32.u32", with_types("uchar4", "uchar4"));
  table.twins("__dp4a.char4", "dp4a.s32.s32", with_types("char4", "char4"));
  table.twins("__dp2a_{lo,hi}.ushort2", "dp2a.{lo,hi}.u32.u32", with_types("ushort2", "uchar4"));
  table.twins("__dp2a_{lo,hi}.short2", "dp2a.{lo,hi}.s32.s32", with_types("short2", "char4"));
}

}  // namespace intrincheck::suites
