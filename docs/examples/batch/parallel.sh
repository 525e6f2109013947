#!/usr/bin/env bash
# Runs a batch under GNU parallel, and exits with the status of the whole.
#
#   parallel.sh SHARDS RESULTS old/ new/ [OPTION...]
#   parallel.sh SHARDS RESULTS batch LIST [OPTION...]
#
# RESULTS is a file. For other machines, put their options in the variable PARALLEL.
set -u
shards=$1 results=$2
shift 2

# Results that an earlier run left must not stand in for these.
: >"$results" || exit 2
# With their braces quoted, parallel takes no part of the operands for a replacement string.
printf -v operands '%q ' "$@"
# It runs a shard on each core, and brings all output back here.
seq "$shards" | parallel "pxcmp $operands --json -j 1 --shard {}/$shards" >"$results"
pxcmp report "$results"
