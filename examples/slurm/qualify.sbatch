#!/usr/bin/env bash
#SBATCH --job-name=intrincheck
#SBATCH --requeue
#
# One shard of a run for each task of a job array. A task that is requeued goes on where it was.
#
#   sbatch --wait --array=1-8 --gpus=1 --cpus-per-task=16 qualify.sbatch FOLDER [OPTION OF RUN...]
#   intrincheck merge FOLDER/shard-*.json --json report.json
#
# intrincheck must be on the PATH, or named by $INTRINCHECK. To repeat some tasks only, set $INTRINCHECK_SHARDS
# to the number of them all.
set -euo pipefail
folder=${1:?give a folder for the reports}
shift
shard=${SLURM_ARRAY_TASK_ID:?submit this with --array=1-N}
mkdir -p "$folder"
exec "${INTRINCHECK:-intrincheck}" run --shard "$shard/${INTRINCHECK_SHARDS:-$SLURM_ARRAY_TASK_COUNT}" --resume \
  --json "$folder/shard-$shard.json" "$@"
