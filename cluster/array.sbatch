#!/usr/bin/env bash
# Several jobs that work on one sweep. Each is a GPU with four trials at a time, and may start whenever there is room.
#   sbatch cluster/array.sbatch sweep mglan-search corpus=twitter15.h5 out=runs/search
#SBATCH --job-name=hearsay-sweep
#SBATCH --array=0-7
#SBATCH --nodes=1
#SBATCH --ntasks=4
#SBATCH --gpus-per-node=1
#SBATCH --cpus-per-task=2
#SBATCH --time=4:00:00
#SBATCH --signal=B:USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append

# Every rank must see the GPU that they share.
export SLURM_GPU_BIND=none
# Slurm runs a copy of this script, so the checkout is HEARSAY_HOME, or else the folder of submission.
exec "${HEARSAY_HOME:-$SLURM_SUBMIT_DIR}/cluster/job" "$@"
