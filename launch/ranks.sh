# shellcheck shell=bash disable=SC2154
# Starts ranks, and passes signals and the exit status between them and the caller. Part of common.sh, and of an
# installed hearsay. It needs only $prefix, the environment of the libraries.

say() { echo "hearsay: $*" >&2; }

# supervise STARTER ARGS...: runs mpirun or srun, and returns its status.
#
# On SIGTERM both kill their ranks before a checkpoint can be written, but both pass SIGUSR1 on. So the starter gets a
# session of its own, out of reach of signals to our process group, and we translate.
supervise() {
  local starter lifeline status stopping=false interrupted=true
  setsid "$@" <&0 &
  starter=$!
  trap 'stopping=true interrupted=true; kill -USR1 $starter 2>/dev/null || true' TERM USR1
  trap 'interrupted=true; kill -TERM $starter 2>/dev/null || true' INT HUP
  # If this shell is killed the pipe closes, and the ranks do not outlive it.
  # shellcheck disable=SC2016
  exec {lifeline}> >(exec setsid sh -c 'trap "" TERM USR1; read -r _ || kill -TERM "$0"' "$starter" >/dev/null 2>&1)
  while $interrupted; do
    interrupted=false status=0
    wait "$starter" || status=$?
    ((status > 128)) || break
  done
  echo >&"$lifeline"
  exec {lifeline}>&-
  # The signal came before the ranks could catch it, and so before they had anything to lose.
  if $stopping && ((status == 128 + $(kill -l USR1))); then status=75; fi
  return "$status"
}

# run_ranks RANKS PROGRAM ARGS...: under mpirun, or under srun if HEARSAY_STARTER says so.
run_ranks() {
  local mpirun=$prefix/bin/mpirun flags=()
  [[ -t 2 ]] && export HEARSAY_TERMINAL=1
  if [[ ${HEARSAY_STARTER:-mpirun} == srun ]]; then
    # Since Slurm 22.05 srun does not inherit the job's cores a task.
    export SRUN_CPUS_PER_TASK=${SLURM_CPUS_PER_TASK:-1}
    # Fewer ranks than the job has would otherwise be spread over all its nodes.
    if [[ ${SLURM_NTASKS_PER_NODE:-} =~ ^[0-9]+$ ]]; then
      flags=(--nodes=$((($1 + SLURM_NTASKS_PER_NODE - 1) / SLURM_NTASKS_PER_NODE)) --distribution=block)
      flags+=(--ntasks-per-node=$(($1 < SLURM_NTASKS_PER_NODE ? $1 : SLURM_NTASKS_PER_NODE)))
    fi
    # Killing the rest at the first bad exit would turn status 75 into 137.
    supervise srun --mpi="${SLURM_MPI_TYPE:-pmix}" --kill-on-bad-exit=0 --wait=60 "${flags[@]}" -n "$@"
    return
  fi
  [[ -x $mpirun ]] || mpirun=mpirun
  if [[ $mpirun == /* || $(mpirun --version 2>&1) == *"Open MPI"* ]]; then
    flags=(--allow-run-as-root --oversubscribe --bind-to none)
    # On one node, probing for networks only costs a second.
    ((${SLURM_JOB_NUM_NODES:-1} > 1)) || flags+=(--mca pml ob1 --mca btl "self,vader")
  fi
  supervise "$mpirun" "${flags[@]}" -n "$@"
}

# launch [-n RANKS] PROGRAM ARGS...: does not return.
launch() {
  # UCX, which Open MPI loads, spends 0.3 s on memory hooks that only a network needs.
  ((${SLURM_JOB_NUM_NODES:-1} > 1)) || export UCX_MEM_MMAP_HOOK_MODE=${UCX_MEM_MMAP_HOOK_MODE:-none}
  [[ $1 == -n ]] || exec "$@"
  run_ranks "${@:2}"
  exit
}

# launch_program PROGRAM [-n RANKS] ARGS...: takes a user's arguments, and does not return.
launch_program() {
  [[ ${2:-} == -n ]] || launch "$@"
  [[ ${3:-} =~ ^[1-9][0-9]*$ ]] || { say "-n takes a number of ranks, not \"${3:-}\"" && exit 2; }
  launch -n "$3" "$1" "${@:4}"
}
