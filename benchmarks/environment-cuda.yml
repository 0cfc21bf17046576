# The Python of benchmarks/gpu: its tests, and the peers on the same card. A driver for CUDA 13 also runs CUDA 12.
name: hearsay-peers-cuda
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pytorch=2.10.0=cuda129_mkl*
  - pytorch_geometric=2.7.0
  - scikit-learn=1.9.0
  - h5py=3.16.0
  - pytest=9.1.1
  - pyyaml=6.0.3
