find_package(GTest CONFIG REQUIRED)

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(hearsay-tests ${test_sources})
target_include_directories(hearsay-tests PRIVATE .)
target_compile_options(hearsay-tests PRIVATE -O0)
target_link_libraries(hearsay-tests PRIVATE hearsay GTest::gmock_main)
set_target_properties(hearsay-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
