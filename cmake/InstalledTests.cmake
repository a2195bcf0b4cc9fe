# The test list of an installed tree. ctest reads it from its own folder.
get_filename_component(program "../../../bin/intrincheck-ctest" ABSOLUTE)
include(./ConformanceTests.cmake)
