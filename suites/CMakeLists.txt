intrincheck_embed(known-issues/cuda.toml)
intrincheck_embed(known-issues/llvm.toml)
intrincheck_embed(ledger.txt)

intrincheck_library(intrincheck_suites
  bits.cpp carry.cpp compare.cpp contraction.cpp convert.cpp division.cpp dot.cpp dpx.cpp floating.cpp half.cpp half_convert.cpp
  integer.cpp logic.cpp modifiers.cpp narrow_convert.cpp regressions.cpp simd_in_word.cpp suites.cpp video.cpp
  ir/casts.cpp ir/expressions.cpp ir/floats.cpp ir/integers.cpp ir/nvvm.cpp ir/spelling.cpp)
target_link_libraries(intrincheck_suites PUBLIC intrincheck_op)
# Declarations run once, so a small build is worth more than fast code.
target_compile_options(intrincheck_suites PRIVATE -O1)

intrincheck_library(intrincheck_data data.cpp)
target_compile_options(intrincheck_data PRIVATE -Wno-overlength-strings)
target_link_libraries(intrincheck_suites PUBLIC intrincheck_data)
