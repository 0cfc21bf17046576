# Everything that libhearsay links, gathered in the target hearsay-dependencies.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI REQUIRED COMPONENTS C)
find_package(HDF5 REQUIRED COMPONENTS C)
find_package(ICU REQUIRED COMPONENTS uc)
find_package(OpenMP REQUIRED COMPONENTS CXX)
find_package(LibArchive REQUIRED)
find_package(LibXml2 2.14 REQUIRED)
foreach(package CLI11 hwy nlohmann_json simdjson yaml-cpp)
  find_package(${package} CONFIG REQUIRED)
endforeach()
# Only io/csv_reader.cpp and io/parquet_reader.cpp use Arrow, and only io/download.cpp uses curl and OpenSSL.
# Arrow's own CMake package looks for the cloud SDKs that it was built with; its two libraries need no such search.
find_library(ARROW_LIBRARY arrow REQUIRED)
find_library(PARQUET_LIBRARY parquet REQUIRED)
find_package(CURL REQUIRED)
find_package(OpenSSL REQUIRED COMPONENTS Crypto)
find_library(XXHASH_LIBRARY xxhash REQUIRED)
find_library(ZSTD_LIBRARY zstd REQUIRED)

# LibTorch's own CMake package wants a whole CUDA toolkit and rewrites compiler flags; its two libraries need neither.
if(HEARSAY_TORCH)
  set(in_torch PATHS ${HEARSAY_TORCH}/include ${HEARSAY_TORCH}/lib NO_DEFAULT_PATH)
endif()
find_path(TORCH_INCLUDE_DIR ATen/ATen.h ${in_torch} REQUIRED)
find_library(TORCH_CPU_LIBRARY torch_cpu ${in_torch} REQUIRED)
find_library(TORCH_C10_LIBRARY c10 ${in_torch} REQUIRED)

add_library(hearsay-dependencies INTERFACE)
target_include_directories(hearsay-dependencies SYSTEM INTERFACE ${TORCH_INCLUDE_DIR}
                           ${TORCH_INCLUDE_DIR}/torch/csrc/api/include)
target_compile_definitions(hearsay-dependencies INTERFACE OMPI_SKIP_MPICXX MPICH_SKIP_MPICXX)
target_link_libraries(hearsay-dependencies INTERFACE
  ${TORCH_CPU_LIBRARY} ${TORCH_C10_LIBRARY} ${XXHASH_LIBRARY} MPI::MPI_C HDF5::HDF5 ICU::uc OpenMP::OpenMP_CXX
  LibArchive::LibArchive hwy::hwy nlohmann_json::nlohmann_json simdjson::simdjson yaml-cpp::yaml-cpp
  ${ARROW_LIBRARY} ${PARQUET_LIBRARY} CURL::libcurl OpenSSL::Crypto LibXml2::LibXml2 ${ZSTD_LIBRARY})

# One binary holds AVX-512, AVX2 and SSE2 kernels, or NEON ones. The variants between them would gain nothing, and the
# kernels keep arrays of vectors, which need a fixed size.
target_compile_definitions(hearsay-dependencies INTERFACE
  "HWY_DISABLED_TARGETS=(~(HWY_AVX3|HWY_AVX2|HWY_SSE2|HWY_NEON_WITHOUT_AES|HWY_EMU128|HWY_SCALAR))")
