# What the project's own targets have in common.

add_library(intrincheck_settings INTERFACE)
target_include_directories(intrincheck_settings INTERFACE
  "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>" "$<BUILD_INTERFACE:${PROJECT_BINARY_DIR}/generated>")
target_compile_options(intrincheck_settings INTERFACE
  -Wall -Wextra -Wpedantic -Wshadow -Wconversion -Wno-sign-conversion -Wno-missing-field-initializers
  $<$<BOOL:${INTRINCHECK_WERROR}>:-Werror>)

function(intrincheck_library name)
  add_library(${name} STATIC ${ARGN})
  target_link_libraries(${name} PRIVATE "$<BUILD_INTERFACE:intrincheck_settings>")
endfunction()

# Reconfigures when any of the files changes, so that what is generated from them stays true.
function(intrincheck_watch)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
endfunction()

# Sets `variable` to a hash of the code in some files. Comments and layout do not count.
function(intrincheck_hash_code variable)
  intrincheck_watch(${ARGN})
  set(code "")
  foreach(file IN LISTS ARGN)
    file(READ "${file}" text)
    string(REGEX REPLACE "(//|#include)[^\n]*" "" text "${text}")
    string(REGEX REPLACE "[ \t\r\n]+" "" text "${text}")
    string(APPEND code "${text}")
  endforeach()
  string(SHA1 hash "${code}")
  set(${variable} "${hash}" PARENT_SCOPE)
endfunction()

# Writes a text file as a C++ string literal, to be included as "<name>.inc".
function(intrincheck_embed file)
  intrincheck_watch("${file}")
  file(READ "${file}" text)
  cmake_path(GET file FILENAME name)
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/${name}.inc" CONTENT "R\"embedded(@text@)embedded\"\n" @ONLY)
endfunction()

# Has ctest run each test of a Catch2 program, with labels from its name.
function(intrincheck_add_tests_of target)
  set(script "${CMAKE_CURRENT_BINARY_DIR}/${target}-tests.cmake")
  file(GENERATE OUTPUT "${script}" CONTENT
       "set(program \"$<TARGET_FILE:${target}>\")\ninclude(\"${PROJECT_SOURCE_DIR}/cmake/ConformanceTests.cmake\")\n")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${script}")
endfunction()
