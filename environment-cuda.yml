# What the CUDA build needs besides environment.yml. LibTorch must be the same release in both, and NCCL the one that
# LibTorch was built with, since ProcessGroupNCCL's options embed a struct that grows with each version.
name: hearsay-cuda
channels:
  - conda-forge
  - nodefaults
dependencies:
  - libtorch=2.10.0=cuda130_mkl_*_303
  - nccl=2.29.3
  - libhwloc=2.13.0  # As Open MPI has it: this folder comes first on the library path.
  - cuda-version=13.0
  - cuda-nvcc-impl=13.0.88
  - cuda-cudart-dev=13.0
  - libcublas-dev=13.1
  - libcusparse-dev=12.6
  - libcusolver-dev=12.0
