intrincheck_hash_code(cases cases.cpp cases.hpp draw.cpp edges.cpp floats.hpp random.hpp)
intrincheck_hash_code(functions functions.cpp shaped.cpp)
configure_file(generator_sources.hpp.in "${PROJECT_BINARY_DIR}/generated/generators/generator_sources.hpp" @ONLY)

intrincheck_library(intrincheck_generators cases.cpp dots.cpp draw.cpp edges.cpp exhaustive.cpp functions.cpp shaped.cpp)
target_link_libraries(intrincheck_generators PUBLIC intrincheck_reference)
