#!/bin/sh
# A sweep as a Slurm job array, with a shard for each task. After the folder come the arguments of `ksim sweep`:
#
#   job=$(sbatch --parsable sweep.sbatch shards scenario.yaml --vary nodeGroups.general.max=4..40 --runs 100)
#   sbatch --dependency=afterok:$job --wrap 'ksim merge shards/* --out all'
#
# The input and the folder must be where every node sees them. If ksim is not on the PATH, export KSIM. After a task has
# failed or run out of time, submit the whole array again: each shard goes on from its finished runs.
#
#SBATCH --job-name=ksim
#SBATCH --array=0-7
#SBATCH --cpus-per-task=2
#SBATCH --time=1:00:00
#SBATCH --requeue
set -eu

folder=$1
shift
exec "${KSIM:-ksim}" sweep "$@" --shard auto -j "${SLURM_CPUS_PER_TASK:-1}" --out "$folder/$SLURM_ARRAY_TASK_ID"
