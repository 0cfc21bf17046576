find_package(GTest CONFIG REQUIRED)

# Sanitizers watch the library. The tests compile as in a plain build, and so come from ccache.
if(CMAKE_BUILD_TYPE STREQUAL Sanitize)
  add_link_options("SHELL:${CMAKE_CXX_FLAGS}")
  set(CMAKE_CXX_FLAGS ${CMAKE_CXX_FLAGS_RELEASE})
endif()

file(GLOB_RECURSE test_sources CONFIGURE_DEPENDS *_test.cpp)
add_executable(hearsay-tests main.cpp ${test_sources})
target_include_directories(hearsay-tests PRIVATE .)
target_compile_options(hearsay-tests PRIVATE -O0)
target_precompile_headers(hearsay-tests PRIVATE ${precompiled} <gmock/gmock.h>)
target_link_libraries(hearsay-tests PRIVATE hearsay-commands hearsay-whole GTest::gmock)
set_target_properties(hearsay-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

add_library(hearsay-preload MODULE support/preload.cpp)
target_compile_definitions(hearsay-preload PRIVATE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(hearsay-preload PRIVATE MPI::MPI_C ${CMAKE_DL_LIBS})
set_target_properties(hearsay-preload PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
