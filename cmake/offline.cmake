# The first cache of a build from launch/bundle's archive: its libraries, and the LibTorch of the node's Python.
cmake_path(GET CMAKE_CURRENT_LIST_DIR PARENT_PATH root)
execute_process(COMMAND python3 -c "import importlib.util as u; print(u.find_spec('torch').submodule_search_locations[0])"
                OUTPUT_VARIABLE torch OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
if(NOT EXISTS ${torch}/include/ATen)
  message(FATAL_ERROR "An offline build takes LibTorch from python3, which must have torch 2.10 or 2.11")
endif()
set(HEARSAY_TORCH ${torch} CACHE PATH "")
set(HEARSAY_LEAN ON CACHE BOOL "")

find_program(CMAKE_CUDA_COMPILER nvcc PATHS /usr/local/cuda/bin)

# MPI's and HDF5's compiler wrappers name the folder that they were installed in, so the archive has none.
set(MPI_SKIP_COMPILER_WRAPPER ON CACHE BOOL "")
set(MPI_SKIP_GUESSING ON CACHE BOOL "")
set(MPI_C_HEADER_DIR ${root}/offline/include CACHE PATH "")
set(MPI_C_LIB_NAMES mpi CACHE STRING "")
set(MPI_mpi_LIBRARY ${root}/offline/lib/libmpi.so CACHE FILEPATH "")
set(HDF5_ROOT ${root}/offline CACHE PATH "")

# The libraries need the archive's libstdc++, which may be newer than the one that the node's compiler links.
# The older kind of library path is searched before the node's LD_LIBRARY_PATH.
set(CMAKE_EXE_LINKER_FLAGS "-Wl,--allow-shlib-undefined,--disable-new-dtags" CACHE STRING "")
