#!/usr/bin/env bash
# A rank for each GPU of several nodes.
#   sbatch cluster/many-nodes.sbatch train mglan corpus=twitter15.h5 out=runs/t15
#SBATCH --job-name=hearsay
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --time=4:00:00
#SBATCH --signal=B:USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append

# NCCL needs each rank to see all the GPUs of its node.
export SLURM_GPU_BIND=none
# Slurm runs a copy of this script, so the checkout is HEARSAY_HOME, or else the folder of submission.
exec "${HEARSAY_HOME:-$SLURM_SUBMIT_DIR}/cluster/job" "$@"
