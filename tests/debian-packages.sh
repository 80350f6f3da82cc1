#!/usr/bin/env bash
# Installs those of Debian's packages that are missing, which needs root.
set -euo pipefail
dpkg -s "$@" >/dev/null 2>&1 && exit

# The policy keeps their daemons from starting on the real network.
policy=/usr/sbin/policy-rc.d
if [[ ! -e $policy ]]; then
  printf '#!/bin/sh\nexit 101\n' >$policy
  trap 'rm $policy' EXIT
  chmod +x $policy
fi
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "$@" >/dev/null
