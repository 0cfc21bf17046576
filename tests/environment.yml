# Linters, test oracles and benchmark peers. The product needs none of them.
name: hearsay-tools
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22.1.0
  - clang-22=22.1.5
  - shellcheck=0.11.0
  - ruff=0.16.9
  - mypy=1.20.0
  - python=3.14
  - pytest=9.1.1
  - pytorch=2.10.0=cpu_mkl*
  - pytorch_geometric=2.7.0
  - gensim=4.4.0
  - scikit-learn=1.9.0
  - h5py=3.16.0
  - pyyaml=6.0.3
  - tensorboard=2.20.0
  # TensorBoard needs pkg_resources, which later releases lack.
  - setuptools=80.9.0
