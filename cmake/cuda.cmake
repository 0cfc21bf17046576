# Adds the CUDA sources to libhearsay. They alone see CUDA's headers. HEARSAY_TORCH is the folder of PyTorch's wheel,
# and NVIDIA's wheels are its neighbours.
if(NOT CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 80 90 100 120)
endif()
set(CMAKE_CUDA_HOST_COMPILER ${CMAKE_CXX_COMPILER})
set(CMAKE_CUDA_STANDARD 23)
# The runtime that torch brings is older than nvcc, and may lack what nvcc's code calls. Both runtimes use the driver's
# primary context, so they share devices, streams and memory.
set(CMAKE_CUDA_RUNTIME_LIBRARY None)
enable_language(CUDA)
cmake_path(GET CMAKE_CUDA_COMPILER PARENT_PATH nvcc_bin)
find_library(CUDA_RUNTIME_LIBRARY cudart_static HINTS ${nvcc_bin}/../lib ${CMAKE_CUDA_IMPLICIT_LINK_DIRECTORIES} REQUIRED)

find_library(TORCH_CUDA_LIBRARY torch_cuda ${in_torch} REQUIRED)
find_library(TORCH_C10_CUDA_LIBRARY c10_cuda ${in_torch} REQUIRED)
# The header must be of the NCCL that LibTorch was built with.
cmake_path(SET nvidia NORMALIZE ${HEARSAY_TORCH}/../nvidia)
find_path(NCCL_INCLUDE_DIR nccl.h PATHS ${nvidia}/nccl/include NO_DEFAULT_PATH REQUIRED)

file(GLOB_RECURSE cuda_sources CONFIGURE_DEPENDS src/*_cuda.cpp src/*.cu)
list(FILTER cuda_sources EXCLUDE REGEX "_no_cuda\\.cpp$")
add_library(hearsay-cuda OBJECT ${cuda_sources})
target_include_directories(hearsay-cuda PRIVATE src)
target_include_directories(hearsay-cuda SYSTEM PRIVATE ${NCCL_INCLUDE_DIR} ${CMAKE_CUDA_TOOLKIT_INCLUDE_DIRECTORIES})
# cuBLAS's headers come last, since an older runtime's are in the same folder.
target_compile_options(hearsay-cuda PRIVATE $<$<COMPILE_LANGUAGE:CXX>:-idirafter${nvidia}/cu13/include>
                       $<$<COMPILE_LANGUAGE:CUDA>:-lineinfo>)
target_compile_definitions(hearsay-cuda PRIVATE USE_C10D_NCCL USE_DISTRIBUTED)
target_link_libraries(hearsay-cuda PRIVATE hearsay-dependencies)
list(APPEND own_targets hearsay-cuda)

target_sources(hearsay PRIVATE $<TARGET_OBJECTS:hearsay-cuda>)
# A project that links the installed library need not enable CUDA, so it is told these too.
set(cuda_libraries ${TORCH_CUDA_LIBRARY} ${TORCH_C10_CUDA_LIBRARY} ${CUDA_RUNTIME_LIBRARY} dl rt pthread)
target_link_libraries(hearsay PUBLIC ${cuda_libraries})
# The wheel has an older libgomp than the compiler's, so the library path must name the other libraries' folder first.
cmake_path(GET XXHASH_LIBRARY PARENT_PATH own_libraries)
list(APPEND CMAKE_CXX_IMPLICIT_LINK_DIRECTORIES ${HEARSAY_TORCH}/lib)
target_link_options(hearsay PUBLIC LINKER:-rpath,${own_libraries}:${HEARSAY_TORCH}/lib)
