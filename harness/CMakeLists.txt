# The declaration types, which are all that a suite may use.
intrincheck_library(intrincheck_op
  op/arch.cpp op/catalog.cpp op/contract.cpp op/form.cpp op/op.cpp op/program.cpp op/program_text.cpp op/surroundings.cpp op/table.cpp
  support/text.cpp)
target_link_libraries(intrincheck_op PUBLIC intrincheck_generators fmt::fmt)

intrincheck_embed(report/page.html)
file(GLOB_RECURSE stage_sources CONFIGURE_DEPENDS
  device/*.cpp emit/*.cpp flow/*.cpp judge/*.cpp ptx/*.cpp report/*.cpp search/*.cpp support/*.cpp toolchain/*.cpp)
list(FILTER stage_sources EXCLUDE REGEX "/(support/text|[a-z]+_main)\\.cpp$")
intrincheck_library(intrincheck_harness ${stage_sources})
target_link_libraries(intrincheck_harness
  PUBLIC intrincheck_op nlohmann_json::nlohmann_json
  PRIVATE intrincheck::cuda_headers intrincheck::xxhash reproc++ TBB::tbb tomlplusplus::tomlplusplus ${CMAKE_DL_LIBS})
cmake_path(GET INTRINCHECK_CUDA_INCLUDE_DIR PARENT_PATH cuda_root)
set_source_files_properties(toolchain/toolkit.cpp PROPERTIES COMPILE_DEFINITIONS "INTRINCHECK_CUDA_ROOT=\"${cuda_root}\"")

add_executable(intrincheck-nvrtc toolchain/nvrtc_main.cpp)
target_link_libraries(intrincheck-nvrtc PRIVATE intrincheck_settings intrincheck::cuda_headers ${CMAKE_DL_LIBS})

add_executable(intrincheck-cleaner support/cleaner_main.cpp)
target_link_libraries(intrincheck-cleaner PRIVATE intrincheck_settings)

add_executable(intrincheck-relay device/relay_main.cpp)
target_link_libraries(intrincheck-relay PRIVATE intrincheck_settings intrincheck_harness)

# The fronts, which alone see the suites.
file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.cpp)
add_executable(intrincheck ${cli_sources})
target_link_libraries(intrincheck PRIVATE intrincheck_settings intrincheck_harness intrincheck_suites CLI11::CLI11)
target_compile_definitions(intrincheck PRIVATE INTRINCHECK_VERSION="${PROJECT_VERSION}")
target_compile_options(intrincheck PRIVATE -O1)
add_dependencies(intrincheck intrincheck-cleaner intrincheck-nvrtc intrincheck-relay)

add_executable(intrincheck-ctest catch/conformance.cpp)
target_link_libraries(intrincheck-ctest PRIVATE intrincheck_settings intrincheck_harness intrincheck_suites Catch2::Catch2)
add_dependencies(intrincheck-ctest intrincheck-cleaner intrincheck-nvrtc intrincheck-relay)
intrincheck_add_tests_of(intrincheck-ctest)
