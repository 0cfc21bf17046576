# What `cmake --install` puts under a prefix. launch/install and the conda package both use it.
include(CMakePackageConfigHelpers)

# As a plain file the program keeps its library path, which install(TARGETS) would take from it.
install(PROGRAMS $<TARGET_FILE:hearsay-cli> DESTINATION libexec)
install(PROGRAMS packaging/hearsay DESTINATION bin)
install(FILES launch/ranks.sh DESTINATION share/hearsay)
install(DIRECTORY configs examples DESTINATION share/hearsay)
install(DIRECTORY docs DESTINATION share/doc/hearsay)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION share/doc/hearsay)

install(TARGETS hearsay hearsay-commands ARCHIVE DESTINATION lib)
install(DIRECTORY src/ DESTINATION include/hearsay FILES_MATCHING PATTERN *.h)
configure_file(cmake/hearsay-config.cmake.in package/hearsay-config.cmake @ONLY)
write_basic_package_version_file(package/hearsay-config-version.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION lib/cmake/hearsay)
install(FILES cmake/compiler.cmake cmake/dependencies.cmake DESTINATION lib/cmake/hearsay)
