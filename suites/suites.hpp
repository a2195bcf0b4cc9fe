// The op tables. Each function declares one or more families.
#pragma once

#include "harness/kernel/kernel.hpp"
#include "harness/op/table.hpp"

namespace intrincheck::suites {

/// Every op.
const Catalog& catalog();

/// The programs on these paths that the patterns ask for; all of them if there is no pattern. A pattern with
/// a parenthesis is an expression. Throws UserError.
std::vector<Kernel> select_kernels(std::span<const std::string> patterns, std::span<const Path> paths);

/// Each family with each path that it has programs on.
std::vector<std::pair<std::string_view, Path>> families();

std::vector<Kernel> regressions();

void declare_dot(Catalog& catalog);
void declare_integer(Catalog& catalog);
void declare_division(Catalog& catalog);
void declare_carry(Catalog& catalog);
void declare_bits(Catalog& catalog);
void declare_logic(Catalog& catalog);
void declare_floating(Catalog& catalog);
void declare_compare(Catalog& catalog);
void declare_half(Catalog& catalog);
void declare_convert(Catalog& catalog);
void declare_narrow_convert(Catalog& catalog);
void declare_half_convert(Catalog& catalog);
void declare_contraction(Catalog& catalog);
void declare_video(Catalog& catalog);
void declare_simd_in_word(Catalog& catalog);
void declare_dpx(Catalog& catalog);
void declare_approximate(Catalog& catalog);
void declare_math_exact(Catalog& catalog);
void declare_math_bounded(Catalog& catalog);
void declare_atomic(Catalog& catalog);
void declare_warp(Catalog& catalog);
void declare_tensor(Catalog& catalog);

// These amend the ops of several families.
void declare_nan_rules(Catalog& catalog);
void declare_open_values(Catalog& catalog);
void declare_flag_contracts(Catalog& catalog);

/// A program for each function of an architecture's special-function unit. Its one input of 32 bits reaches
/// every operand that PTX can give the unit.
std::vector<Kernel> special_function_kernels(Arch arch);

}  // namespace intrincheck::suites
