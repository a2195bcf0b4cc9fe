# Finds each library, or with INTRINCHECK_FETCH downloads it at a pinned tag.
include(FetchContent)

function(intrincheck_fetch name repository tag)
  if(NOT INTRINCHECK_FETCH)
    message(FATAL_ERROR "${name} is not installed. Run scripts/setup, or configure with -DINTRINCHECK_FETCH=ON.")
  endif()
  FetchContent_Declare(${name} GIT_REPOSITORY "https://github.com/${repository}.git" GIT_TAG ${tag} GIT_SHALLOW ON
                       GIT_SUBMODULES "" SYSTEM ${ARGN})
  FetchContent_MakeAvailable(${name})
  string(TOLOWER ${name} lower)
  set(${name}_SOURCE_DIR "${${lower}_SOURCE_DIR}" PARENT_SCOPE)
endfunction()

function(intrincheck_require name version repository tag)
  find_package(${name} ${version} CONFIG QUIET GLOBAL)
  if(NOT ${name}_FOUND)
    intrincheck_fetch(${name} ${repository} ${tag})
  endif()
endfunction()

# A library of which only the headers are used.
function(intrincheck_headers target)
  add_library(${target} INTERFACE IMPORTED GLOBAL)
  target_include_directories(${target} INTERFACE ${ARGN})
endfunction()

# conda-forge's libraries need its C++ runtime, which may be newer than the compiler's.
foreach(prefix IN LISTS CMAKE_PREFIX_PATH)
  if(IS_DIRECTORY "${prefix}/conda-meta")
    link_directories("${prefix}/lib")
  endif()
endforeach()

# Settings for the libraries that get built here.
set(CMAKE_POLICY_DEFAULT_CMP0077 NEW)
set(CMAKE_POLICY_VERSION_MINIMUM 3.5)
set(REPROC++ ON)
set(TBB_TEST OFF)
set(TBB_STRICT OFF)
set(TBBMALLOC_BUILD OFF)

intrincheck_require(Catch2 3.7.1 catchorg/Catch2 v3.16.0)
intrincheck_require(CLI11 2.1 CLIUtils/CLI11 v2.7.2)
intrincheck_require(fmt 9 fmtlib/fmt 12.2.0)
intrincheck_require(nlohmann_json 3.11 nlohmann/json v3.12.0)
intrincheck_require(reproc++ 14.2.4 DaanDeMeyer/reproc 14.2.8)
intrincheck_require(TBB 2021.5 uxlfoundation/oneTBB v2023.1.0)
intrincheck_require(tomlplusplus 3.3 marzer/tomlplusplus v3.4.0)

find_path(INTRINCHECK_BOOST_DIR boost/multiprecision/detail/standalone_config.hpp DOC "Headers of Boost 1.79 or later")
if(INTRINCHECK_BOOST_DIR)
  intrincheck_headers(intrincheck::boost "${INTRINCHECK_BOOST_DIR}")
else()
  intrincheck_fetch(multiprecision boostorg/multiprecision boost-1.91.0 SOURCE_SUBDIR headers-only)
  intrincheck_fetch(boost_config boostorg/config boost-1.91.0 SOURCE_SUBDIR headers-only)
  intrincheck_fetch(boost_math boostorg/math boost-1.91.0 SOURCE_SUBDIR headers-only)
  intrincheck_headers(intrincheck::boost "${multiprecision_SOURCE_DIR}/include" "${boost_config_SOURCE_DIR}/include"
                      "${boost_math_SOURCE_DIR}/include")
endif()
target_compile_definitions(intrincheck::boost INTERFACE BOOST_MP_STANDALONE BOOST_MATH_STANDALONE)

find_path(INTRINCHECK_XXHASH_DIR xxhash.h)
if(INTRINCHECK_XXHASH_DIR)
  intrincheck_headers(intrincheck::xxhash "${INTRINCHECK_XXHASH_DIR}")
else()
  intrincheck_fetch(xxhash Cyan4973/xxHash v0.8.3 SOURCE_SUBDIR headers-only)
  intrincheck_headers(intrincheck::xxhash "${xxhash_SOURCE_DIR}")
endif()

# Only the headers of the driver API and NVRTC are needed to build. Both libraries are opened at run time.
find_program(INTRINCHECK_NVCC nvcc HINTS ENV CUDA_HOME ENV CUDA_PATH PATH_SUFFIXES bin)
cmake_path(GET INTRINCHECK_NVCC PARENT_PATH nvcc_directory)
find_path(INTRINCHECK_CUDA_INCLUDE_DIR nvrtc.h
          HINTS ${CUDAToolkit_ROOT} ENV CUDA_HOME ENV CUDA_PATH "${nvcc_directory}/.." ${CMAKE_PREFIX_PATH} /usr/local/cuda
          PATH_SUFFIXES include targets/x86_64-linux/include targets/sbsa-linux/include)
if(NOT INTRINCHECK_CUDA_INCLUDE_DIR)
  message(FATAL_ERROR "No CUDA Toolkit was found (nvrtc.h). Install one, or set CUDA_HOME.")
endif()
intrincheck_headers(intrincheck::cuda_headers "${INTRINCHECK_CUDA_INCLUDE_DIR}")

# MPFR is a second opinion for the tests, and has no CMake build to fetch.
find_path(INTRINCHECK_MPFR_DIR mpfr.h)
find_library(INTRINCHECK_MPFR_LIBRARY mpfr)
