# The CPU build, for rattler-build. launch/package builds and tests it.
package:
  name: hearsay
  version: 0.2.0

source:
  path: ..

build:
  skip: not linux
  script:
    env:
      CCACHE_DIR: ${{ env.get("CCACHE_DIR", default=".ccache") }}
      CCACHE_COMPILERCHECK: "%compiler% --version"
    content:
      - cmake -S . -B build -G Ninja -DCMAKE_PREFIX_PATH=$PREFIX -DCMAKE_CXX_COMPILER_LAUNCHER=ccache
      - cmake --build build -j $CPU_COUNT
      - cmake --install build --prefix $PREFIX

requirements:
  build:
    - ${{ compiler("c") }}
    - ${{ compiler("cxx") }}
    - ${{ stdlib("c") }}
    - ccache
    - cmake >=4.4
    - ninja
  # As in environment.yml; a test compares the two.
  host:
    - libtorch 2.14.1.* cpu_mkl*
    - openmpi 5.0.11.* h*
    - hdf5 2.1.0.* nompi*
    - yaml-cpp 0.8.0.*
    - libhwy 1.4.0.*
    - icu 78.3.*
    - simdjson 4.6.11.*
    - libarrow 25.0.0.* *_cpu
    - libparquet 25.0.0.*
    - libarchive 3.8.9.*
    - zstd 1.5.7.*
    - libxml2-devel 2.15.4.*
    - libcurl 8.23.0.*
    - openssl 3.6.5.*
    - xxhash 0.8.3.*
    - zlib 1.3.2.*
    - cli11 2.7.2.*
    - nlohmann_json 3.12.0.*
  run:
    - libtorch * cpu_mkl*
    - openmpi * h*
    - llvm-openmp
    # find_package(hearsay) needs their headers.
    - cli11
    - libxml2-devel
    - nlohmann_json

tests:
  - script:
      - hearsay synth demo -o demo.h5
      - hearsay train demo corpus=demo.h5 out=run
      - hearsay -n 2 doctor
  - requirements:
      run:
        - ${{ compiler("c") }}
        - ${{ compiler("cxx") }}
        - cmake >=4.4
        - ninja
    script:
      - cmake -S $PREFIX/share/hearsay/examples/model -B example -G Ninja
      - cmake --build example
      - example/my-hearsay synth demo -o demo.h5
      - example/my-hearsay train $PREFIX/share/hearsay/examples/model/bayes.yaml corpus=demo.h5 out=run

about:
  summary: Trains, compares and applies graph models that detect rumours and fake news
  license: Apache-2.0
  license_file: LICENSE
