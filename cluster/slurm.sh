#!/usr/bin/env bash
# One campaign as a Slurm job array, with a shard for each task. OUT must be on a file system that all nodes share.
#
#   sbatch --array=0-15 cluster/slurm.sh OUT --target dxc --seed 7 --cases 1000000
#   hlslsmith merge OUT/shard-* --out findings
#
# A task that is requeued goes on where it stopped. To run some tasks again by hand, set SHARDS to the size of the whole
# array. HLSLSMITH names the binary, if it is not on PATH.
#
#SBATCH --job-name=hlslsmith
#SBATCH --array=0-7
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

out=${1:?usage: sbatch cluster/slurm.sh OUT [OPTIONS OF hlslsmith fuzz]}
shift
shard=${SLURM_ARRAY_TASK_ID:?this runs as a job array, under sbatch}

status=0
"${HLSLSMITH:-hlslsmith}" fuzz "$@" \
  --shard "$shard/${SHARDS:-$SLURM_ARRAY_TASK_COUNT}" \
  --jobs "${SLURM_CPUS_PER_TASK:-1}" \
  --out "$out/shard-$shard" || status=$?

# Findings are what the task is for, so they do not fail it.
exit $((status == 1 ? 0 : status))
