#!/usr/bin/env bash
#SBATCH --job-name=intrincheck-hunt
#
# One hunt for each task of a job array, with the task's number as its seed. --device sass needs no GPU.
#
#   sbatch --wait --array=1-64 --cpus-per-task=8 hunt.sbatch FOLDER --device sass --arch sm_120 --seconds 600
#   intrincheck merge FOLDER/seed-*.json --json hunt.json
#
# intrincheck must be on the PATH, or named by $INTRINCHECK. A task exits with 1 if it finds something new.
set -euo pipefail
folder=${1:?give a folder for the reports}
shift
seed=${SLURM_ARRAY_TASK_ID:?submit this with --array=1-N}
mkdir -p "$folder"
exec "${INTRINCHECK:-intrincheck}" hunt --seed "$seed" --json "$folder/seed-$seed.json" "$@"
