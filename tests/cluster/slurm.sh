#!/usr/bin/env bash
source tests/cluster/common.sh

add_hub_and_nodes
mkdir state spool-n{1,2}
mungekey -c -k key
inside "$hub" munged -f --key-file="$scratch/key" --socket="$scratch/munge" \
  --pid-file="$scratch/munge.pid" --log-file="$scratch/munge.log" --seed-file="$scratch/seed"
export SLURM_CONF=$scratch/slurm.conf
cat >"$SLURM_CONF" <<END
ClusterName=test
SlurmctldHost=$(hostname -s)(10.77.0.254)
AuthInfo=socket=$scratch/munge,cred_expire=10
StateSaveLocation=$scratch/state
SlurmdSpoolDir=$scratch/spool-%n
SlurmctldPidFile=$scratch/ctld.pid
SlurmdPidFile=$scratch/%n.pid
SlurmdLogFile=$scratch/%n.log
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_Core
SlurmdParameters=config_overrides
SchedulerParameters=sched_interval=2
NodeName=n[1-2] NodeAddr=10.77.0.[1-2] CPUs=4
PartitionName=p Nodes=ALL Default=YES
END
inside "$hub" slurmctld
for node in 1 2; do inside "$hub-$node" unshare -u sh -c "hostname n$node; slurmd -N n$node"; done

run="$scratch/a run's 100%j"
hmp_slurm() { inside "$hub" hmp-slurm --cpus 2 "$@"; }
stats() { hmp stats "$run" --json; }
queue_is_empty() { [[ ! $(inside "$hub" squeue -h) ]]; }
wind_down() { inside "$hub" squeue; tail -n 20 "$run".slurm/*.log; }

hmp_slurm --sbatch --nodes=2 launch "$run" 2 cartpole-swingup steps=unlimited
await 60 holds '.best_return >= 700 and [.processes[] | select(.role == "actor") | .host] == ["n2", "n2"]'
hmp_slurm scale "$run" 3
await 60 holds '.actors == 5'
hmp_slurm status "$run" | grep hmp-more
hmp_slurm logs "$run" | grep 'joined a run of cartpole-swingup'

# First the warning of the time limit, then a requeue by the administrator. The second job's actors
# find the learner again each time.
job=$(<"$run.slurm/main.job")
epoch=1
for interruption in 'scancel --signal=USR1' 'scontrol requeue'; do
  steps=$(stats | jq .env_steps)
  # shellcheck disable=SC2086
  inside "$hub" $interruption "$job"
  await 30 holds ".stop_reason == \"interrupted\" and .env_steps >= $steps"
  await 240 holds ".epoch == $((++epoch)) and .actors == 5 and .env_steps > $steps + 50000"
done
[[ $(grep -c '^Restored .*ckpt' "$run.slurm/main-$job.log") == 2 ]]
hmp_slurm stop "$run"
await 60 queue_is_empty
policy_scores "$run"

# A run that reaches its goal ends its job.
hmp_slurm launch "$run" 2 cartpole-swingup steps=unlimited stop_at_return=700
await 90 holds '.stop_reason == "stop_at_return"'
await 60 queue_is_empty

# A sweep as an array, one of whose tasks is requeued on the way.
echo '{tasks: cartpole-swingup, seeds: 2, settings: {steps: 2e5}, grid: {policy: [gaussian, nkcd]}}' >s.yaml
inside "$hub" hmp sweep s.yaml --out "$run sweep" --slurm -- --time=10 &
sweep=$!
requeue_one() {
  local running
  running=$(inside "$hub" squeue -h -t running -o %i)
  [[ $running ]] && inside "$hub" scontrol requeue "${running%%$'\n'*}"
}
await 60 requeue_one
wait $sweep
[[ $(grep -c ,done, "$run sweep/s.csv") == 4 ]]
