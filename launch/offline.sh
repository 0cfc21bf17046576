# shellcheck shell=bash disable=SC2034,SC2154
# Part of common.sh in launch/bundle's archive, which has programs and libraries, and takes torch from the node.

flavour=cuda
prefix=$root/offline
build=$prefix/bin
export OPAL_PREFIX=$prefix PRTE_PREFIX=$prefix PMIX_PREFIX=$prefix

is_built() { false; }

# Nothing is built here. This checks that the node can run what was, and points the loader at its torch.
build_targets() {
  local wanted found torch problem
  wanted=$(<"$prefix/torch-release")
  torch=$(python3 -c 'from importlib.util import find_spec; print(find_spec("torch").submodule_search_locations[0])' \
    2>/dev/null) || { say "python3 has no torch; load an environment that has torch $wanted" && exit 2; }
  found=$(torch_release_in "$torch")
  if [[ $found != "$wanted" ]]; then
    say "this archive was built for torch $wanted, but python3 has $found. Load an environment that has the first"
    [[ $found != *+cu13* ]] || say "or, on a host with a network, run: launch/bundle --torch ${found%+*}"
    exit 2
  fi
  problem=$(gpu_problem "$(list_gpus)")
  [[ -z $problem ]] || { say "$problem" && exit 2; }
  [[ :${LD_LIBRARY_PATH:-}: == *:"$torch/lib":* ]] || export LD_LIBRARY_PATH=$torch/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}
