intrincheck_hash_code(integer steps/integer.hpp format.hpp)
foreach(part execute rounding arithmetic conversion comparison)
  intrincheck_hash_code(${part} steps/${part}.hpp)
endforeach()
intrincheck_hash_code(assessment approximation.cpp elementary/definitions.hpp elementary/native.cpp elementary/precise.cpp
                      elementary/runs.cpp elementary/spacing.hpp)
configure_file(step_sources.hpp.in "${PROJECT_BINARY_DIR}/generated/reference/step_sources.hpp" @ONLY)

intrincheck_library(intrincheck_reference
  approximation.cpp format.cpp formula.cpp outcome.cpp range.cpp term.cpp
  elementary/native.cpp elementary/precise.cpp elementary/runs.cpp
  engines/dispatch.cpp engines/multiprecision.cpp engines/words.cpp
  ops/approximate.cpp ops/bits.cpp ops/convert.cpp ops/floating.cpp ops/integer.cpp ops/library.cpp ops/llvm.cpp
  ops/mufu.cpp ops/tensor.cpp ops/buggy.cpp ops/video.cpp ops/warp.cpp)
add_library(intrincheck::reference ALIAS intrincheck_reference)
target_link_libraries(intrincheck_reference PRIVATE "$<BUILD_INTERFACE:intrincheck::boost>")
target_compile_features(intrincheck_reference PUBLIC cxx_std_23)
target_include_directories(intrincheck_reference INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>" "$<INSTALL_INTERFACE:include/intrincheck>")
set_source_files_properties(elementary/runs.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math")
set_source_files_properties(elementary/precise.cpp PROPERTIES COMPILE_OPTIONS -O1)
set_source_files_properties(engines/words.cpp PROPERTIES COMPILE_OPTIONS -fwrapv)

# Builds the vector engine for one instruction set. It is always optimised, so that what it shares with the
# rest of the program is inlined and no AVX copy of it can be linked in.
function(intrincheck_lanes name)
  add_library(intrincheck_lanes_${name} OBJECT engines/lanes.cpp)
  target_link_libraries(intrincheck_lanes_${name} PRIVATE intrincheck_settings)
  target_compile_definitions(intrincheck_lanes_${name} PRIVATE INTRINCHECK_LANES_ENTRY=run_lanes_${name})
  target_compile_options(intrincheck_lanes_${name} PRIVATE -O2 -fwrapv -Wno-psabi ${ARGN})
  target_sources(intrincheck_reference PRIVATE $<TARGET_OBJECTS:intrincheck_lanes_${name}>)
endfunction()

intrincheck_lanes(portable)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  intrincheck_lanes(avx2 -mavx2)
  intrincheck_lanes(avx512 -mavx512f -mavx512cd -mavx512dq -mavx512bw -mavx512vl)
endif()
