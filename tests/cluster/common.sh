# shellcheck shell=bash
# Gives a test a scratch folder with the unpacked tarball on PATH, and cleans up after it.
set -Eeuo pipefail
checkout=$PWD
scratch=$(mktemp -d /tmp/hmpc-XXXXXX)
hub=hmp$$
namespaces=()
trap 'echo "failed at ${BASH_SOURCE[0]}:$LINENO: $BASH_COMMAND" >&2' ERR
trap 'exit 1' INT TERM

# A test may replace these two. The first runs before its processes are killed, the second after.
wind_down() { :; }
restore_machine() { :; }

clean_up() {
  set +eE
  trap - ERR
  wind_down
  for namespace in "${namespaces[@]}"; do
    ip netns pids "$namespace" | xargs -r kill -9
    ip netns del "$namespace"
  done
  restore_machine
  cd / && rm -rf "$scratch"
}
trap clean_up EXIT

chmod 755 "$scratch"
cd "$scratch"
tar -xzf "$checkout"/build/packages/hmp-*.tar.gz
mv hmp-* 'the prefix'
PATH="$scratch/the prefix/bin:$PATH"

# usage: inside NAMESPACE COMMAND...
inside() {
  nsenter --net="/run/netns/$1" "${@:2}"
}

add_namespace() {
  ip netns add "$1"
  namespaces+=("$1")
  ip -n "$1" link set lo up
}

# The hub is 10.77.0.254, and node N is 10.77.0.N in the namespace $hub-N.
add_hub_and_nodes() {
  add_namespace "$hub"
  ip -n "$hub" link add br0 up type bridge
  ip -n "$hub" addr add 10.77.0.254/24 dev br0
  for node in 1 2; do
    add_namespace "$hub-$node"
    ip -n "$hub" link add "v$node" up master br0 type veth peer eth0 netns "$hub-$node"
    ip -n "$hub-$node" link set eth0 up
    ip -n "$hub-$node" addr add "10.77.0.$node/24" dev eth0
  done
}

# usage: await SECONDS COMMAND...
await() {
  local deadline=$((SECONDS + $1))
  until "${@:2}"; do
    ((SECONDS < deadline)) || { echo "timed out on: ${*:2}" && return 1; }
    sleep 0.5
  done
}

# Whether a jq condition holds for what the test's own `stats` prints.
holds() {
  [[ $(stats 2>/dev/null | jq "$1") == true ]]
}

# usage: policy_scores RUN; it must hold the goal of 700 on fresh episodes.
policy_scores() {
  hmp eval "$1" --json | tee /dev/stderr | jq -e '.return_mean >= 700'
}
