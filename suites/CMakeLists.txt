intrincheck_embed(known-issues/cuda.toml)
intrincheck_embed(known-issues/chains.toml)
intrincheck_embed(known-issues/llvm.toml)
intrincheck_embed(confirmed-forms.txt)
intrincheck_embed(ledger.txt)
intrincheck_embed(ledger-observed.txt)

file(GLOB_RECURSE tables CONFIGURE_DEPENDS *.cpp)
list(FILTER tables EXCLUDE REGEX "/data\\.cpp$")
intrincheck_library(intrincheck_suites ${tables})
target_link_libraries(intrincheck_suites PUBLIC intrincheck_kernel)
# Declarations run once, so a small build is worth more than fast code.
target_compile_options(intrincheck_suites PRIVATE -O1)

intrincheck_library(intrincheck_data data.cpp)
target_compile_options(intrincheck_data PRIVATE -Wno-overlength-strings)
target_link_libraries(intrincheck_suites PUBLIC intrincheck_data)
