# Read by ctest. Adds the tests of `program`, a Catch2 binary whose tests are named kind.family.path.
# The names come from the binary itself, which needs no GPU to list them.
execute_process(COMMAND "${program}" --list-tests --verbosity quiet --order decl
                OUTPUT_VARIABLE names OUTPUT_STRIP_TRAILING_WHITESPACE RESULT_VARIABLE status)
if(NOT status EQUAL 0)
  add_test(conformance-tests-can-be-listed "${program}" --list-tests)
  return()
endif()

string(REPLACE "\n" ";" names "${names}")
foreach(name IN LISTS names)
  string(REPLACE "." ";" labels "${name}")
  list(FILTER labels EXCLUDE REGEX "-.*-")
  add_test("${name}" "${program}" "${name}")
  # Catch2 exits with 4 when every test was skipped.
  set_tests_properties("${name}" PROPERTIES LABELS "${labels}" SKIP_RETURN_CODE 4)
  if(name MATCHES "^gpu\\.")
    # The driver makes contexts one at a time, and much faster with the one work queue that a test uses.
    set_tests_properties("${name}" PROPERTIES RESOURCE_GROUPS "gpus:1" ENVIRONMENT CUDA_DEVICE_MAX_CONNECTIONS=1)
  endif()
  # The longest go first.
  if(name MATCHES "\\.(set|chains|mma)\\.|^sass\\.")
    set_tests_properties("${name}" PROPERTIES COST 100)
  endif()
endforeach()
