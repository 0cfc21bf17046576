cmake_minimum_required(VERSION 3.25)
project(hearsay VERSION 0.1.0 LANGUAGES C CXX)

option(HEARSAY_DEVELOP "Build the tests and benchmark tools, and treat warnings as errors" OFF)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

include(cmake/dependencies.cmake)
include(cmake/built_in.cmake)

file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS src/*.cpp)
list(FILTER library_sources EXCLUDE REGEX "/src/cli/[^/]*$")
add_library(hearsay STATIC ${library_sources} ${built_in_source})
target_include_directories(hearsay PUBLIC src)
target_link_libraries(hearsay PUBLIC hearsay-dependencies)

file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_executable(hearsay-cli ${cli_sources})
set_target_properties(hearsay-cli PROPERTIES OUTPUT_NAME hearsay)
target_link_libraries(hearsay-cli PRIVATE hearsay CLI11::CLI11)

if(HEARSAY_DEVELOP)
  foreach(target hearsay hearsay-cli)
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wshadow=local -Werror
                                             -Wno-missing-field-initializers>)
  endforeach()
  add_executable(hearsay-dump benchmarks/dump.cpp)
  target_link_libraries(hearsay-dump PRIVATE hearsay)
  add_subdirectory(tests)
endif()
