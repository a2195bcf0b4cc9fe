cmake_minimum_required(VERSION 4.4)
project(reference-example CXX)

find_package(intrincheck 0.1 REQUIRED)
add_executable(check-emulator check_emulator.cpp)
target_link_libraries(check-emulator PRIVATE intrincheck::reference)
