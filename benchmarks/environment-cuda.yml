# The Python of benchmarks/gpu: its tests, and the peers on the same card.
name: hearsay-peers-cuda
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.14
  - pytorch=2.10.0=cuda130_mkl_*_303
  - cuda-version=13.0
  - nccl=2.29.3
  - pytorch_geometric=2.7.0
  - scikit-learn=1.9.0
  - h5py=3.16.0
  - pytest=9.1.1
  - pyyaml=6.0.3
