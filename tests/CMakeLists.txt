file(GLOB test_sources CONFIGURE_DEPENDS *.cpp support/*.cpp)
list(FILTER test_sources EXCLUDE REGEX "mock_driver")
add_executable(intrincheck-tests ${test_sources})
target_link_libraries(intrincheck-tests PRIVATE
  intrincheck_settings intrincheck_harness intrincheck_suites intrincheck::boost Catch2::Catch2WithMain)
target_compile_definitions(intrincheck-tests PRIVATE INTRINCHECK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_compile_options(intrincheck-tests PRIVATE -O0)
if(INTRINCHECK_MPFR_DIR AND INTRINCHECK_MPFR_LIBRARY)
  target_compile_definitions(intrincheck-tests PRIVATE INTRINCHECK_HAS_MPFR)
  target_include_directories(intrincheck-tests SYSTEM PRIVATE "${INTRINCHECK_MPFR_DIR}")
  target_link_libraries(intrincheck-tests PRIVATE "${INTRINCHECK_MPFR_LIBRARY}")
endif()
intrincheck_add_tests_of(intrincheck-tests)

# A stand-in for libcuda.so.1, for tests of the whole program.
add_library(intrincheck_mock_driver MODULE support/mock_driver.cpp)
target_link_libraries(intrincheck_mock_driver PRIVATE intrincheck_settings intrincheck::cuda_headers)
set_target_properties(intrincheck_mock_driver PROPERTIES
  OUTPUT_NAME cuda SUFFIX .so.1 LIBRARY_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/mock-driver")
add_dependencies(intrincheck-tests intrincheck intrincheck-ctest intrincheck_mock_driver)

# Tests that take other programs, or a whole installation.
foreach(name package slurm)
  add_test(NAME self.system.${name} COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/system/${name}" "${PROJECT_BINARY_DIR}" "${CMAKE_COMMAND}")
  set_tests_properties(self.system.${name} PROPERTIES LABELS "self;system" SKIP_RETURN_CODE 4)
endforeach()

# Built here too, so that the compiler and the linter see it.
add_library(intrincheck_example OBJECT ../examples/reference/check_emulator.cpp)
target_link_libraries(intrincheck_example PRIVATE intrincheck_settings)
