# Linters, test oracles and benchmark peers. The product needs none of them.
name: hearsay-tools
channels:
  - conda-forge
  - nodefaults
dependencies:
  - clang-tools=22.1.0
  - clang-22=22.1.5  # 22.1.6 needs a compiler-rt that cannot be installed.
  - shellcheck=0.11.0
  - ruff=0.16.9
  - python=3.13  # The only one for which conda-forge has this PyTorch.
  - pytest=9.1.1
  - pytorch=2.14.1=cpu_mkl*
  - gensim=4.4.0
  - scikit-learn=1.9.1
  - h5py=3.16.0
  - pyyaml=6.0.3
  - pip=26.2.1
  # conda-forge's builds of these are older, or cannot be installed beside this PyTorch.
  - pip:
      - mypy==2.5.0
      - tensorboard==2.22.0
      - torch_geometric==2.8.1
