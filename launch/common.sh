# shellcheck shell=bash
# Shared by the launch scripts: where things live, and how environments and builds are made.

root=$(cd "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/.." && pwd)
cache=$(realpath -m "${HEARSAY_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/hearsay}")
envs=$cache/envs

# shellcheck source=launch/ranks.sh
source "$root/launch/ranks.sh"

# An environment is named after its file's contents, so a changed pin makes a new one and checkouts can share them.
prefix_of() { echo "$envs/$(sha256sum <"$1" | cut -c1-12)"; }

is_offline() { [[ -d $root/offline ]]; }
uses_site_mpi() { [[ ${HEARSAY_MPI:-} == system ]]; }

# shellcheck source=launch/cuda.sh
source "$root/launch/cuda.sh"
if is_offline; then
  # shellcheck source=launch/offline.sh
  source "$root/launch/offline.sh"
  return
fi

flavour=$(choose_flavour) || exit 2
build=$root/build/$flavour
# The environment leaves out what comes from elsewhere, so that neither copy can be used in place of the other.
left_out=()
if [[ $flavour == cuda ]]; then
  require_torch_list
  build+=-$torch_release
  wheels=$(prefix_of "$torch_list")
  nvcc=$(prefix_of "$root/cuda/nvcc.txt")/nvidia/cu13/bin/nvcc
  left_out+=(-e libtorch)
fi
case ${HEARSAY_MPI:-} in
  "" | conda) ;;
  system)
    build+=-site-mpi
    site_mpicc=$(type -P mpicc) || { say "HEARSAY_MPI=system needs mpicc on PATH; load your MPI's module" && exit 2; }
    left_out+=(-e openmpi)
    ;;
  *) say "HEARSAY_MPI takes system or conda, not \"$HEARSAY_MPI\"" && exit 2 ;;
esac
list_libraries() { grep -v -e '^$' "${left_out[@]}" "$root/environment.yml"; }

prefix=$(prefix_of <(list_libraries))
tools=$(prefix_of "$root/tests/environment.yml")

case ${HEARSAY_SANITIZE:-} in
  "") sanitizers="" ;;
  # Checks of virtual calls are slow to compile.
  address) sanitizers="-fsanitize=address,undefined,float-cast-overflow -fno-sanitize=vptr -D_GLIBCXX_ASSERTIONS" ;;
  thread) sanitizers=-fsanitize=thread ;;
  *) say "HEARSAY_SANITIZE takes address or thread, not \"$HEARSAY_SANITIZE\"" && exit 2 ;;
esac
build+=${HEARSAY_SANITIZE:+-$HEARSAY_SANITIZE}

download_micromamba() {
  local platform sum archive=$cache/micromamba.tar.bz2
  case $(uname -sm) in
    "Linux x86_64") platform=linux-64 sum=8761c382127e6363bd9e0a2451aa3ef90d071a79133f736e2f759a3bf13040dd ;;
    "Linux aarch64") platform=linux-aarch64 sum=e705ffeed90ce0659eb546e4b1e1028c9eaf0bc9cc854867b19ac5ce0ba5852f ;;
    *) say "Hearsay runs on Linux, not on $(uname -sm)" && return 1 ;;
  esac
  local releases=${HEARSAY_MICROMAMBA_MIRROR:-https://github.com/mamba-org/micromamba-releases/releases/download/2.9.0-0}
  say "downloading micromamba"
  if ! curl -fsSL --retry 3 --max-time 600 -o "$archive" "$releases/micromamba-$platform.tar.bz2"; then
    say "could not download micromamba; put micromamba, mamba or conda on PATH and try again"
    return 1
  fi
  if [[ $(sha256sum <"$archive") != "$sum  -" ]]; then
    say "the downloaded micromamba has the wrong checksum, and was not run"
    return 1
  fi
  tar -xjf "$archive" -C "$cache" bin/micromamba
}

# install_once FILE COMMAND...: unless that was done before, has COMMAND... FILE FOLDER fill the folder named after FILE.
install_once() {
  local target
  target=$(prefix_of "$1")
  [[ -e $target/.complete ]] && return
  mkdir -p "$envs" "$cache"
  (
    flock 9
    [[ -e $target/.complete ]] && exit
    say "installing ${1#"$root"/} into $target"
    rm -rf "$target"
    if ! "${@:2}" "$1" "$target" >"$target.log" 2>&1; then
      tail -n 40 "$target.log" >&2
      say "could not install ${1#"$root"/}; the whole log is $target.log"
      exit 1
    fi
    touch "$target/.complete"
  ) 9>"$envs/lock"
}

create_environment() {
  local installer
  if ! installer=$(PATH=$PATH:$cache/bin type -P micromamba mamba conda | head -1) && [[ -z $installer ]]; then
    download_micromamba || return
    installer=$cache/bin/micromamba
  fi
  MAMBA_ROOT_PREFIX=$cache/mamba CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true CONDA_ALLOW_SOFTLINKS=false \
    "$installer" env create -p "$2" -f "$1"
}

# install_environment FILE
install_environment() { install_once "$1" create_environment; }

# A compiler that reads LibTorch's headers needs up to 2 GB.
build_jobs() {
  awk -v cores="$(nproc)" '/MemAvailable/ { n = int($2 / 2e6); print n < 1 ? 1 : n < cores ? n : cores }' /proc/meminfo
}

# A build is configured afresh when this changes.
recipe=$prefix${site_mpicc:+ $site_mpicc}
[[ $flavour == cpu ]] || recipe+=" $wheels $nvcc $architectures"

install_libraries() {
  local file
  file=$envs/$(basename "$prefix").yml
  mkdir -p "$envs"
  [[ -e $file ]] || { list_libraries >"$file.$$" && mv "$file.$$" "$file"; }
  install_environment "$file"
  [[ $flavour == cpu ]] || install_wheels
}

configure() {
  local options compilers
  compilers=$prefix/bin/$(uname -m)-conda-linux-gnu
  options=(-DCMAKE_PREFIX_PATH="$prefix" -DHEARSAY_DEVELOP=ON -DCMAKE_C_COMPILER="$compilers-gcc"
    -DCMAKE_CXX_COMPILER="$compilers-g++" -DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
  [[ $flavour == cpu ]] || options+=(-DHEARSAY_CUDA=ON -DHEARSAY_TORCH="$wheels/torch" -DCMAKE_CUDA_COMPILER="$nvcc"
    -DCMAKE_CUDA_ARCHITECTURES="${architectures// /;}")
  # The site's MPI may need a later C library than the compiler's, and must find its own dependencies, not ours.
  uses_site_mpi && options+=(-DMPI_C_COMPILER="$site_mpicc"
    -DCMAKE_EXE_LINKER_FLAGS="-Wl,--allow-shlib-undefined -Wl,--enable-new-dtags")
  # Instrumented code sets off warnings that are false.
  [[ -z $sanitizers ]] || options+=(-DCMAKE_BUILD_TYPE=Sanitize
    -DCMAKE_CXX_FLAGS="-O1 -DNDEBUG -w -fno-omit-frame-pointer -fno-sanitize-recover=all $sanitizers")
  cmake --fresh -S "$root" -B "$build" -G Ninja --log-level=WARNING "${options[@]}"
}

# build_targets TARGET...
build_targets() {
  [[ $flavour == cpu ]] || require_usable_gpu
  install_libraries
  mkdir -p "$build"
  local -x PATH=$prefix/bin:$PATH CCACHE_DIR=$cache/ccache CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
  # Without this, ccache passes over every file that uses a precompiled header.
  local -x CCACHE_SLOPPINESS=pch_defines,time_macros
  (
    flock 9
    touch "$build/started"
    if [[ ! -e $build/build.ninja || $(cat "$build/recipe" 2>/dev/null) != "$recipe" ]]; then
      rm -f "$build"/{recipe,built}
      configure
      echo "$recipe" >"$build/recipe"
    fi
    cmake --build "$build" -j "$(build_jobs)" --target "$@"
    # The stamp carries the time at which the build began, so a file edited meanwhile still counts as newer.
    [[ " $* " != *" all "* && " $* " != *" hearsay-cli "* ]] || touch -r "$build/started" "$build/built"
  ) 9>"$build/lock" >&2
}

is_built() {
  [[ -x $build/hearsay && -e $prefix/.complete && -e $build/built &&
    $(cat "$build/recipe" 2>/dev/null) == "$recipe" &&
    -z $(find "$root"/{src,configs,cmake,CMakeLists.txt} -newer "$build/built" -print -quit) ]]
}

install_tools() {
  install_environment "$root/tests/environment.yml"
  export HEARSAY_BUILD=$build HEARSAY_TOOLS=$tools
}
