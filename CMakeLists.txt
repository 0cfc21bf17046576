cmake_minimum_required(VERSION 4.4)
project(hearsay VERSION 0.2.0 LANGUAGES C CXX)
include(cmake/compiler.cmake)

option(HEARSAY_DEVELOP "Build the tests and benchmark tools, and treat warnings as errors" OFF)
option(HEARSAY_CUDA "Build for NVIDIA GPUs too" OFF)
set(HEARSAY_TORCH "" CACHE PATH "The LibTorch to link, with include/ and lib/, if not the one on the prefix path")

set(CMAKE_CXX_STANDARD 23)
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
# Each NAME_cuda.cpp has a counterpart NAME_no_cuda.cpp, and a build takes one of the two.
list(FILTER library_sources EXCLUDE REGEX "_cuda\\.cpp$")
add_library(hearsay STATIC ${library_sources} ${built_in_source})
target_include_directories(hearsay PUBLIC src)
target_link_libraries(hearsay PUBLIC hearsay-dependencies)
# This takes a quarter off a cold build.
set(precompiled <ATen/core/Tensor.h> <algorithm> <chrono> <filesystem> <format> <functional> <map> <ranges> <set>)
target_precompile_headers(hearsay PRIVATE ${precompiled})
set(own_targets hearsay hearsay-commands)
if(HEARSAY_CUDA)
  include(cmake/cuda.cmake)
else()
  file(GLOB_RECURSE counterparts CONFIGURE_DEPENDS src/*_no_cuda.cpp)
  target_sources(hearsay PRIVATE ${counterparts})
endif()

# Models register themselves as the program starts, so no file of the library may be left out.
add_library(hearsay-whole INTERFACE)
target_link_libraries(hearsay-whole INTERFACE $<LINK_LIBRARY:WHOLE_ARCHIVE,hearsay>)

# The command line, main() included, is a library too, so that another project can link it with models of its own.
file(GLOB cli_sources CONFIGURE_DEPENDS src/cli/*.cpp)
add_library(hearsay-commands STATIC ${cli_sources})
target_link_libraries(hearsay-commands PRIVATE hearsay-whole CLI11::CLI11)
add_executable(hearsay-cli $<TARGET_OBJECTS:hearsay-commands>)
set_target_properties(hearsay-cli PROPERTIES OUTPUT_NAME hearsay)
target_link_libraries(hearsay-cli PRIVATE hearsay-whole)
add_dependencies(hearsay-cli hearsay-commands)

include(cmake/install.cmake)

if(HEARSAY_DEVELOP)
  foreach(target ${own_targets})
    target_compile_options(${target} PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra -Wshadow=local -Werror
                                             -Wno-missing-field-initializers>)
  endforeach()
  add_executable(hearsay-dump benchmarks/dump.cpp)
  target_link_libraries(hearsay-dump PRIVATE hearsay-commands hearsay-whole)
  # The program with the examples' models, and one that the tests add from outside.
  add_executable(hearsay-outside $<TARGET_OBJECTS:hearsay-commands> examples/model/bayes.cpp
                                 examples/network/fasttext.cpp tests/outside/projection.cpp)
  target_compile_options(hearsay-outside PRIVATE -O0)
  target_link_libraries(hearsay-outside PRIVATE hearsay-whole)
  add_dependencies(hearsay-outside hearsay-commands)
  add_subdirectory(tests)
endif()
