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

# parallel runs a shard on each core, and brings all output back here.
seq "$shards" | parallel --quote pxcmp "$@" --json -j 1 --shard "{}/$shards" >"$results"
pxcmp report "$results"
