# What installs the wheels that this folder lists. The Python is that of tests/environment.yml, so that the peers of
# benchmarks/gpu can import the same torch.
name: hearsay-wheels
channels:
  - conda-forge
  - nodefaults
dependencies:
  - python=3.13
  - pip=26.2.1
