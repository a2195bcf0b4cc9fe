// What the tables of the ir path share.
#pragma once

#include "harness/kernel/kernel.hpp"
#include "harness/op/ir_types.hpp"
#include "suites/modifiers.hpp"

namespace intrincheck::suites::ir {

inline constexpr std::array lane_counts{1, 2, 4, 8};
inline constexpr std::array integer_widths{1, 8, 16, 32, 64, 128};
inline constexpr std::array float_formats{f16, bf16, f32, f64};

/// IR integers have no sign. Each op reads its operands in the way that it needs.
constexpr Format integer(int width) { return width == 1 ? pred : unsigned_format(width); }
inline Term as_signed(const Term& bits, Format format) { return wrap(bits, signed_format(format.width)); }
constexpr Type like(Type type, Format format) { return ir_vector(format, type.lanes); }

/// `each_lane`, with each result cut to its format.
Draft lanes(Type result, std::vector<Type> operands, const LaneMeaning& meaning);

/// Spells an op as an instruction on two operands of one type: "add nsw", "icmp slt".
Draft instruction(Draft op, const std::string& opcode);
/// Spells an op as a call. `more` holds any constant arguments after the operands: "i1 false".
Draft call(Draft op, const std::string& function, const std::string& more = "");

void declare_integers(Catalog& catalog);
void declare_floats(Catalog& catalog);
void declare_casts(Catalog& catalog);
void declare_nvvm(Catalog& catalog);

/// The expressions that every run of the ir path has beside the single ops.
std::vector<Kernel> expressions(const Catalog& catalog);

}  // namespace intrincheck::suites::ir
