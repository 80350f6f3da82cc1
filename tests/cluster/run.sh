#!/usr/bin/env bash
# Runs the packages, and the deploy scripts in them, against real schedulers in network namespaces.
# It needs root on a Debian machine that may have packages installed. usage: run.sh [TEST...]
set -uo pipefail
cd "$(dirname "$0")/../.." || exit

install_debian_packages() {
  local packages=(iproute2 openssh-server openssh-client slurmctld slurmd slurm-client munge containerd
    containernetworking-plugins iptables runc openssl jq)
  dpkg -s "${packages[@]}" >/dev/null 2>&1 && return
  # The policy keeps their daemons from starting on the real network.
  local policy=/usr/sbin/policy-rc.d own_policy='' status
  [[ -e $policy ]] || { own_policy=1 && printf '#!/bin/sh\nexit 101\n' >$policy && chmod +x $policy; }
  apt-get update -qq &&
    DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${packages[@]}" >/dev/null
  status=$?
  [[ ! $own_policy ]] || rm $policy
  return $status
}

(($#)) || set -- packages ssh slurm kubernetes
ready=''
if ((EUID != 0)); then echo "these tests need root" >&2; else install_debian_packages && ready=1; fi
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
