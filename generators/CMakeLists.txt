intrincheck_hash_code(cases cases.cpp cases.hpp draw.cpp edges.cpp floats.hpp random.hpp)
configure_file(generator_sources.hpp.in "${PROJECT_BINARY_DIR}/generated/generators/generator_sources.hpp" @ONLY)

intrincheck_library(intrincheck_generators cases.cpp draw.cpp edges.cpp exhaustive.cpp)
target_link_libraries(intrincheck_generators PUBLIC intrincheck_reference)
