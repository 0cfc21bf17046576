# What the CPU build needs. launch/setup installs it.
name: hearsay
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libtorch=2.10.0=cpu_mkl*
  - openmpi=5.0.11=h*
  - hdf5=2.1.0=nompi*
  - yaml-cpp=0.8.0
  - libhwy=1.4.0
  - icu=78.3
  - simdjson=4.6.11
  - libarrow=24.0.0=*_cpu
  - libparquet=24.0.0
  - libarchive=3.8.9
  - libcurl=8.23.0
  - openssl=3.6.5
  - howardhinnant_date=3.0.4
  - xxhash=0.8.3
  - zlib=1.3.2
  - cli11=2.7.2
  - fmt=12.1.0
  - nlohmann_json=3.12.0
  - gtest=1.17.0
  - gmock=1.17.0
  - gxx=15.3.0
  - sysroot_linux-64=2.28
  - cmake=4.4.4
  - ninja=1.13.2
  - ccache=4.14
