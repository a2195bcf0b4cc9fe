# A relocatable tree: the programs, the libraries that they need beyond the system's, and a folder for ctest.
set(programs intrincheck intrincheck-cleaner intrincheck-nvrtc intrincheck-worker intrincheck-ctest)
set_target_properties(${programs} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/intrincheck")
install(TARGETS ${programs} RUNTIME_DEPENDENCY_SET libraries RUNTIME DESTINATION bin COMPONENT intrincheck)
install(RUNTIME_DEPENDENCY_SET libraries DESTINATION lib/intrincheck COMPONENT intrincheck
        PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)\\.so")
install(FILES cmake/ConformanceTests.cmake DESTINATION share/intrincheck/ctest COMPONENT intrincheck)
install(FILES cmake/InstalledTests.cmake DESTINATION share/intrincheck/ctest RENAME CTestTestfile.cmake COMPONENT intrincheck)
install(FILES README.md DESTINATION share/intrincheck COMPONENT intrincheck)
install(DIRECTORY docs examples DESTINATION share/intrincheck COMPONENT intrincheck)

# The reference as a library. Its public headers need nothing but the standard library.
include(CMakePackageConfigHelpers)
set_target_properties(intrincheck_reference PROPERTIES EXPORT_NAME reference)
install(TARGETS intrincheck_reference EXPORT intrincheck ARCHIVE DESTINATION lib COMPONENT intrincheck)
install(DIRECTORY reference DESTINATION include/intrincheck COMPONENT intrincheck FILES_MATCHING PATTERN "*.hpp"
        REGEX "/(elementary|engines|steps|term_node\\.hpp)$" EXCLUDE)
install(EXPORT intrincheck NAMESPACE intrincheck:: FILE intrincheck-config.cmake DESTINATION lib/cmake/intrincheck
        COMPONENT intrincheck)
write_basic_package_version_file("${PROJECT_BINARY_DIR}/intrincheck-config-version.cmake" COMPATIBILITY SameMajorVersion)
install(FILES "${PROJECT_BINARY_DIR}/intrincheck-config-version.cmake" DESTINATION lib/cmake/intrincheck COMPONENT intrincheck)

if(PROJECT_IS_TOP_LEVEL)
  set(CPACK_GENERATOR TGZ)
  set(CPACK_STRIP_FILES ON)
  set(CPACK_PACKAGE_DIRECTORY "${PROJECT_BINARY_DIR}")
  # Leaves out what the libraries that were built here would install.
  set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};intrincheck;intrincheck;/")
  include(CPack)
endif()
