#!/usr/bin/env bash
# Runs a batch as a Slurm job array, and exits with the status of the whole.
#
#   slurm.sh SHARDS RESULTS old/ new/ [OPTION...]
#   slurm.sh SHARDS RESULTS batch LIST [OPTION...]
#
# RESULTS is a new folder. The nodes must see it, the images and pxcmp under the same names.
# sbatch takes further settings, such as SBATCH_PARTITION, from the environment.
set -u
shards=$1 results=$2
shift 2

# Results that an earlier run left must not stand in for those of a task that never ran.
mkdir -- "$results" || exit 2
sbatch --wait --quiet --array="1-$shards" --output="$results/%a.jsonl" --error="$results/%a.log" \
  "$(dirname "$0")/shard.sbatch" "$shards" "$@"
# A task that failed or was killed leaves its shard missing or cut short, which this refuses.
pxcmp report --junit "$results/junit.xml" "$results"/*.jsonl
