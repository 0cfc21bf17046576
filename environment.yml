# What the CPU build needs. launch/setup installs it.
name: hearsay
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libtorch=2.14.1=cpu_mkl*
  - openmpi=5.0.11=h*
  - hdf5=2.1.0=nompi*  # Arrow 25 holds it back: 2.2 needs another release of the AWS libraries.
  - yaml-cpp=0.8.0
  - libhwy=1.4.0
  - icu=78.3
  - simdjson=4.6.11
  - libarrow=25.0.0=*_cpu
  - libparquet=25.0.0
  - libarchive=3.8.9
  - zstd=1.5.7
  - libxml2-devel=2.15.4
  - libcurl=8.23.0
  - openssl=3.6.5  # libcurl holds it at 3.
  - xxhash=0.8.3
  - zlib=1.3.2
  - cli11=2.7.2
  - nlohmann_json=3.12.0
  - gtest=1.18.0
  - gxx=16.2.0
  - sysroot_linux-64=2.28  # The oldest C library on which the program runs, as for PyTorch's wheels.
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
