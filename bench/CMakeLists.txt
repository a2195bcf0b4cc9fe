add_executable(intrincheck-bench bounds.cpp commands.cpp host.cpp main.cpp processes.cpp sweeps.cpp)
target_link_libraries(intrincheck-bench PRIVATE intrincheck_settings intrincheck_harness intrincheck_suites)
add_dependencies(intrincheck-bench intrincheck)
