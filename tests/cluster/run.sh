#!/usr/bin/env bash
# Runs the packages, and the deploy scripts in them, against real schedulers in network namespaces.
# It needs root on a Debian machine that may have packages installed. usage: run.sh [TEST...]
set -uo pipefail
cd "$(dirname "$0")/../.." || exit

(($#)) || set -- packages ssh slurm kubernetes
ready=''
if ((EUID != 0)); then
  echo "these tests need root" >&2
elif tests/debian-packages.sh iproute2 openssh-{server,client} slurm{ctld,d,-client} munge containerd \
  containernetworking-plugins iptables runc openssl jq curl; then
  ready=1
fi
passed=0 failed=0
mkdir -p build/cluster
for name in "$@"; do
  start=$SECONDS
  if [[ $ready ]] && timeout 900 "tests/cluster/$name.sh" >"build/cluster/$name.log" 2>&1; then
    echo "$name: passed in $((SECONDS - start)) s"
    ((++passed))
  else
    [[ ! $ready ]] || tail -n 40 "build/cluster/$name.log"
    echo "$name: FAILED; see build/cluster/$name.log"
    ((++failed))
  fi
done
echo "$passed passed, $failed failed"
((failed == 0))
