# What launch/package needs.
name: hearsay-packaging
channels:
  - conda-forge
  - nodefaults
dependencies:
  - rattler-build=0.63.0
  - patchelf=0.19.2
