#!/usr/bin/env bash
# Strong and weak scaling on 1 to 64 GPUs. With fewer nodes it measures what fits, and projects the rest.
#   sbatch cluster/scaling.sbatch weibo.h5 -o scaling
#SBATCH --job-name=hearsay-scaling
#SBATCH --nodes=16
#SBATCH --ntasks-per-node=4
#SBATCH --gpus-per-node=4
#SBATCH --cpus-per-task=8
#SBATCH --exclusive
#SBATCH --time=2:00:00

export SLURM_GPU_BIND=none HEARSAY_STARTER=${HEARSAY_STARTER:-srun}
exec "${HEARSAY_HOME:-$SLURM_SUBMIT_DIR}/benchmarks/scaling" --most-ranks "$SLURM_NTASKS" \
  --threads "${SLURM_CPUS_PER_TASK:-1}" "$@"
