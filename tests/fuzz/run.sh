#!/usr/bin/env bash
# Fuzzes each parser, as many at once as there are cores. Corpora and findings stay in build/fuzz.
# usage: run.sh SECONDS [PARSER...]
set -uo pipefail
seconds=$1
shift
(($#)) || set -- wire checkpoint log policy config task

fuzz() {
  mkdir -p "build/fuzz/$1"
  TMPDIR=/dev/shm HMP_FUZZ=$1 HMP_FUZZ_CORPUS=build/fuzz/$1 \
    build/fuzz/hmp-fuzz "build/fuzz/$1" -max_total_time="$seconds" \
    -timeout=10 -max_len=100000 -artifact_prefix="build/fuzz/$1-" >"build/fuzz/$1.log" 2>&1 &&
    echo "$1: passed; $(grep ^Done "build/fuzz/$1.log")" || echo "$1: FAILED; see build/fuzz/$1.log"
}
export -f fuzz
export seconds
# shellcheck disable=SC2016
printf '%s\n' "$@" | xargs -n1 -P"$(nproc)" bash -c 'fuzz "$0"' | tee build/fuzz/results
failed=$(grep -c FAILED build/fuzz/results)
echo "$(($# - failed)) passed, $failed failed"
((failed == 0))
