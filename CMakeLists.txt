cmake_minimum_required(VERSION 3.25)
project(intrincheck VERSION 0.1.0 DESCRIPTION "A conformance suite for NVIDIA GPU numeric intrinsics" LANGUAGES C CXX)

option(INTRINCHECK_FETCH "Download the libraries that are not installed" ON)
option(INTRINCHECK_WERROR "Treat compiler warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}")
string(REPLACE "-O3" "-O2" CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

include(cmake/Dependencies.cmake)
include(cmake/Targets.cmake)

add_subdirectory(reference)
add_subdirectory(generators)
add_subdirectory(harness)
add_subdirectory(suites)
