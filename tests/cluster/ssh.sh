#!/usr/bin/env bash
source tests/cluster/common.sh

add_hub_and_nodes
mkdir -p /run/sshd
for key in host id; do ssh-keygen -qN '' -f $key; done
for node in 1 2; do
  # The hosts see neither the installed hmp nor the checkout.
  # shellcheck disable=SC2016
  inside "$hub-$node" unshare -um sh -c 'hostname "$1" && mount -t tmpfs none "$2/the prefix" &&
    mount -t tmpfs none "$3" && exec /usr/sbin/sshd -f /dev/null -h "$2/host" -o PidFile=none \
    -o "AuthorizedKeysFile=$2/id.pub" -o StrictModes=no -o PasswordAuthentication=no' \
    sh "node$node" "$scratch" "$checkout"
  echo "10.77.0.$node $(<host.pub)" >>known
done
cat >config <<END
Host one
  HostName 10.77.0.1
Host *
  IdentityFile $scratch/id
  UserKnownHostsFile $scratch/known
END

remote="$scratch/it's \$(touch injected) here"
run="$scratch/a run; touch injected"
mkdir "$remote"
hmp_ssh() { inside "$hub" hmp-ssh --ssh-config config --remote-dir "$remote" "$@"; }
stats() { hmp stats "$run" --json; }
nothing_is_left() {
  [[ ! $(ls -A "$remote") && $(ip netns pids "$hub-1" | wc -l) == 1 && $(ip netns pids "$hub-2" | wc -l) == 1 ]]
}

printf 'one 2\r\n10.77.0.9 1\r\n10.77.0.2 1\r\n' >hosts
hmp_ssh launch "$run" hosts cartpole-swingup steps=unlimited 2>&1 | tee said
grep '10.77.0.9: unreachable' said
await 60 holds '.best_return >= 700 and ([.processes[] | select(.role == "actor") | .host] | sort) == ["node1", "node1", "node2"]'
hmp_ssh status "$run" | grep 'one: running'
hmp_ssh logs "$run" | grep 'joined a run of cartpole-swingup'

echo '10.77.0.2 4' >hosts
hmp_ssh scale "$run" hosts
await 30 holds '[.processes[] | select(.role == "actor") | .host] == ["node2", "node2", "node2", "node2"]'
hmp_ssh stop "$run"
await 10 nothing_is_left
policy_scores "$run"

# Launched again it resumes, and when it ends by itself the hosts clean up by themselves.
hmp_ssh launch "$run" hosts cartpole-swingup "steps=$(stats | jq '.env_steps + 400000')"
await 60 holds '.stop_reason == "steps" and .epoch == 2'
await 20 nothing_is_left
[[ ! $(find "$scratch" ~ -maxdepth 1 -name injected) ]]
