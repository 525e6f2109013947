#!/usr/bin/env bash
#SBATCH --job-name=pxcmp
# One task of the job array that slurm.sh submits: shard.sbatch SHARDS ARGUMENT...
shards=$1
shift
pxcmp "$@" --json -j "${SLURM_CPUS_ON_NODE:-1}" --shard "$SLURM_ARRAY_TASK_ID/$shards"
# Images that differ are a result, not a failed job.
(($? < 2))
