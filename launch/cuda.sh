# shellcheck shell=bash disable=SC2034,SC2154
# Part of common.sh: decides between the CPU build and the CUDA build.

torch_release=${HEARSAY_TORCH:-2.16.0}
torch_list=$root/cuda/torch-$torch_release.txt
# Each gets machine code. A driver that is older than nvcc cannot compile the PTX that would serve other GPUs.
architectures=${HEARSAY_CUDA_ARCHS:-80 90 100 120}
if is_offline; then architectures=$(<"$root/offline/architectures"); fi

require_torch_list() {
  [[ -e $torch_list ]] && return
  say "cuda/ does not list the wheels of torch \"$torch_release\"; add them with: cuda/pin torch RELEASE"
  exit 2
}

# torch_release_in FOLDER: prints the release of that torch package, as in 2.11.0+cu130.
torch_release_in() { sed -n "s/^__version__ = '\(.*\)'$/\1/p" "$1/version.py"; }

unpack_wheels() {
  "$(prefix_of "$root/cuda/environment.yml")/bin/python" -m pip install --no-deps --require-hashes --no-compile \
    --no-cache-dir --only-binary :all: -r "$1" --target "$2"
}

install_wheels() {
  install_environment "$root/cuda/environment.yml"
  install_once "$torch_list" unpack_wheels
  install_once "$root/cuda/nvcc.txt" unpack_wheels
}

# A line for each GPU that this process may use: its driver's version and its compute capability.
list_gpus() {
  local chosen=()
  if [[ -v CUDA_VISIBLE_DEVICES ]]; then
    # CUDA reads an empty list, or one that begins with no GPU, as none.
    [[ $CUDA_VISIBLE_DEVICES =~ ^([0-9]|GPU-|MIG-) ]] || return 0
    # nvidia-smi cannot select a MIG instance.
    [[ $CUDA_VISIBLE_DEVICES == MIG-* ]] || chosen=(--id="$CUDA_VISIBLE_DEVICES")
  fi
  timeout 60 nvidia-smi "${chosen[@]}" --query-gpu=driver_version,compute_cap --format=csv,noheader 2>/dev/null |
    grep -E '^[0-9.]+, [0-9]+\.[0-9]$' || true
}

# has_code_for CAPABILITY: machine code also runs on the later GPUs of its own generation.
has_code_for() {
  local built
  for built in $architectures; do
    ((built / 10 == $1 / 10 && built <= $1)) && return
  done
}

# gpu_problem GPUS: prints why the CUDA build could not run on them, and what to do; or nothing.
gpu_problem() {
  local driver capability
  [[ -n $1 ]] || return 0
  while IFS=', ' read -r driver capability; do
    if ((${capability/./} < 75)); then
      echo "a GPU has compute capability $capability, and CUDA 13 needs 7.5 or more"
    elif ((${driver%%.*} < 580)); then
      echo "the NVIDIA driver is $driver, and CUDA 13 needs 580 or later; update the driver"
    elif ! has_code_for "${capability/./}"; then
      echo "a GPU has compute capability $capability; build with HEARSAY_CUDA_ARCHS=\"${capability/./} $architectures\""
    fi
  done <<<"$1" | head -1
}

choose_flavour() {
  local gpus problem
  if [[ ! $architectures =~ ^[0-9]{2,3}( [0-9]{2,3})*$ ]]; then
    say "HEARSAY_CUDA_ARCHS takes compute capabilities, as in \"80 90\", not \"$architectures\""
    return 1
  fi
  case ${HEARSAY_CUDA:-} in
    0) echo cpu ;;
    1) echo cuda ;;
    "")
      gpus=$(list_gpus)
      [[ -z $gpus ]] && echo cpu && return
      problem=$(gpu_problem "$gpus")
      [[ -z $problem ]] && echo cuda && return
      say "$problem. Using the CPU build; HEARSAY_CUDA=0 silences this"
      echo cpu
      ;;
    *) say "HEARSAY_CUDA takes 0 or 1, not \"$HEARSAY_CUDA\"" && return 1 ;;
  esac
}

# Comes before the download. A host with no GPU may well be building for others.
require_usable_gpu() {
  local gpus problem
  gpus=$(list_gpus)
  if [[ -z $gpus ]]; then
    [[ -e $build/started ]] || say "no GPU here; the CUDA build will need NVIDIA driver 580 or later to use one"
    return
  fi
  problem=$(gpu_problem "$gpus")
  [[ -z $problem ]] && return
  say "$problem. HEARSAY_CUDA=0 chooses the CPU build"
  exit 2
}

# Prints why a host that uses the CPU build cannot compile the CUDA build as a check; or nothing.
why_not_cuda_too() {
  if [[ $(uname -m) != x86_64 ]]; then
    echo "its wheels are pinned for x86-64"
  elif [[ -n $(list_gpus) ]]; then
    gpu_problem "$(list_gpus)"
  elif [[ ! -e $(prefix_of "$torch_list")/.complete ]] && (($(df -k --output=avail "$cache" | tail -1) < 12000000)); then
    echo "its libraries need 12 GB free in $cache"
  fi
}
