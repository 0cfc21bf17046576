#!/usr/bin/env bash
# Ranks without GPUs.
#   sbatch cluster/cpu.sbatch train mglan corpus=twitter15.h5 out=runs/t15
#SBATCH --job-name=hearsay
#SBATCH --ntasks=4
#SBATCH --cpus-per-task=4
#SBATCH --time=4:00:00
#SBATCH --signal=B:USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append

export HEARSAY_CUDA=${HEARSAY_CUDA:-0}
# Slurm runs a copy of this script, so the checkout is HEARSAY_HOME, or else the folder of submission.
exec "${HEARSAY_HOME:-$SLURM_SUBMIT_DIR}/cluster/job" "$@"
