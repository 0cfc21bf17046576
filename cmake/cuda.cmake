# Adds the CUDA sources to libhearsay. They alone see CUDA's headers, so all other files compile as in the CPU build.
if(NOT CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 80 90)
endif()
set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
set(CMAKE_CUDA_STANDARD 20)
set(CMAKE_CUDA_RUNTIME_LIBRARY Shared)
enable_language(CUDA)
# CMake 3.25.1, which Debian 12 has, does not know this flag.
set(CMAKE_CUDA20_STANDARD_COMPILE_OPTION -std=c++20)
set(CMAKE_CUDA20_EXTENSION_COMPILE_OPTION -std=c++20)

find_library(TORCH_CUDA_LIBRARY torch_cuda ${in_torch} REQUIRED)
find_library(TORCH_C10_CUDA_LIBRARY c10_cuda ${in_torch} REQUIRED)
cmake_path(GET TORCH_CUDA_LIBRARY PARENT_PATH torch_lib)
cmake_path(GET torch_lib PARENT_PATH torch_root)
# A wheel's NCCL and cuBLAS are its neighbours. The header must be of the NCCL that LibTorch was built with.
find_path(NCCL_INCLUDE_DIR nccl.h HINTS ${torch_root}/include ${torch_root}/../nvidia/nccl/include
          NO_CMAKE_PATH REQUIRED)
find_path(CUBLAS_INCLUDE_DIR cublas_v2.h HINTS ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES}
          ${torch_root}/../nvidia/cu13/include REQUIRED)

file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS src/*_cuda.cpp src/*.cu)
list(FILTER cuda_sources EXCLUDE REGEX "_no_cuda\\.cpp$")
add_library(hearsay-cuda OBJECT ${cuda_sources})
target_include_directories(hearsay-cuda PRIVATE src)
target_include_directories(hearsay-cuda SYSTEM PRIVATE ${torch_root}/include ${NCCL_INCLUDE_DIR}
                           ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES} ${CUBLAS_INCLUDE_DIR})
target_compile_definitions(hearsay-cuda PRIVATE USE_C10D_NCCL USE_DISTRIBUTED)
target_compile_options(hearsay-cuda PRIVATE $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>)
target_link_libraries(hearsay-cuda PRIVATE hearsay-dependencies)
list(APPEND own_targets hearsay-cuda)

target_sources(hearsay PRIVATE $<TARGET_OBJECTS:hearsay-cuda>)
target_link_libraries(hearsay PUBLIC ${TORCH_CUDA_LIBRARY} ${TORCH_C10_CUDA_LIBRARY})
# A project that links the installed library need not enable CUDA, so it is told the runtime too.
find_library(CUDA_RUNTIME_LIBRARY cudart HINTS ${torch_lib} ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES})
set(cuda_libraries "${TORCH_CUDA_LIBRARY} ${TORCH_C10_CUDA_LIBRARY} ${CUDA_RUNTIME_LIBRARY}")
# The prefix may hold a LibTorch without CUDA under the same names, so the order is not left to CMake.
list(APPEND CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES ${torch_lib})
target_link_options(hearsay PUBLIC LINKER:-rpath,${torch_lib})
# The node's loader may not know where its CUDA runtime is, but a wheel brings one.
cmake_path(SET wheel_runtime NORMALIZE ${torch_root}/../nvidia/cu13/lib)
if(EXISTS ${wheel_runtime})
  target_link_options(hearsay PUBLIC LINKER:-rpath,${wheel_runtime})
endif()
