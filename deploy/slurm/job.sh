#!/usr/bin/env bash
# The batch script of hmp-slurm, and each of its tasks. sbatch runs a copy, so it is told its own path.
# usage: job.sh SELF main|more HMP RUN ACTORS [ARGUMENT...]
set -uo pipefail
self=$1 kind=$2 hmp=$3 run=$4 actors=$5
state=$run.slurm

if [[ $self != task ]]; then
  exec srun --cpus-per-task="$SLURM_CPUS_PER_TASK" --kill-on-bad-exit=0 --wait=0 "$self" task "${@:2}"
fi

# The warning signal reaches every process of a task, and hmp takes it as it does SIGTERM.
warned=''
trap 'warned=1' USR1
trap : TERM

run_learner() {
  # A node's name need not resolve, but its address does.
  scontrol show node "$SLURMD_NODENAME" | grep -oP 'NodeAddr=\K\S+' >"$state/host"
  "$hmp" train actors=0 --listen 0.0.0.0:0 "$@" --preemptible --out "$run"
  local status=$?
  if ((status != 75)); then
    touch "$state/over"
  elif [[ $warned && ! -e $state/over ]]; then
    scontrol requeue "$SLURM_JOB_ID"
  fi
  return $status
}

has_learner_job() {
  [[ ! -e $state/over && ($kind == main || $(squeue -h -j "$(<"$state/main.job")" 2>/dev/null)) ]]
}

# After a requeue the learner is somewhere else, so its address is read anew whenever it is silent.
run_actors() {
  local count=$((actors - $1 * SLURM_CPUS_PER_TASK)) port status
  ((count < SLURM_CPUS_PER_TASK)) || count=$SLURM_CPUS_PER_TASK
  while [[ ! $warned ]] && has_learner_job; do
    if port=$(sed 's/.*://' "$run/address" 2>/dev/null); then
      "$hmp" actor --join "$(<"$state/host"):$port" --key "$run/keys/actor.key" --count "$count" \
        --patience 20
      status=$?
      ((status == 1)) || return $status
    fi
    if [[ $kind == main ]]; then sleep 1; else sleep 10; fi # each round asks the controller
  done
}

if [[ $kind == more ]]; then
  run_actors "$SLURM_PROCID"
elif ((SLURM_PROCID > 0)); then
  run_actors $((SLURM_PROCID - 1))
else
  run_learner "${@:6}"
fi
