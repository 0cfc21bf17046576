cmake_minimum_required(VERSION 4.4)
# MPI and HDF5 are found through their C interfaces.
project(my-hearsay LANGUAGES C CXX)

find_package(hearsay REQUIRED)

add_executable(my-hearsay fasttext.cpp)
target_link_libraries(my-hearsay PRIVATE hearsay::program)
