# A relocatable tree: the programs, the libraries that they need beyond the system's, and a folder for ctest.
set(programs intrincheck intrincheck-nvrtc intrincheck-ctest)
set_target_properties(${programs} PROPERTIES INSTALL_RPATH "$ORIGIN/../lib/intrincheck")
install(TARGETS ${programs} RUNTIME_DEPENDENCY_SET libraries RUNTIME DESTINATION bin COMPONENT intrincheck)
install(RUNTIME_DEPENDENCY_SET libraries DESTINATION lib/intrincheck COMPONENT intrincheck
        PRE_EXCLUDE_REGEXES "^ld-linux" "^lib(c|m|dl|rt|pthread)\\.so")
install(FILES cmake/ConformanceTests.cmake DESTINATION share/intrincheck/ctest COMPONENT intrincheck)
install(FILES cmake/InstalledTests.cmake DESTINATION share/intrincheck/ctest RENAME CTestTestfile.cmake COMPONENT intrincheck)
install(FILES README.md DESTINATION share/intrincheck COMPONENT intrincheck)
install(DIRECTORY docs examples DESTINATION share/intrincheck COMPONENT intrincheck)
