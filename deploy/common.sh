# shellcheck shell=bash
# What the ssh, Slurm and Kubernetes scripts share. Each defines usage, take_option and a function
# for each action, and then calls dispatch.
set -euo pipefail

deploy=$(dirname "$(realpath "${BASH_SOURCE[0]}")")
dry_run=''

# Installed, the program is beside this folder; in a checkout, it is in build/.
hmp=$(dirname "$deploy")/hmp
[[ -f $hmp ]] || hmp=$(dirname "$deploy")/build/hmp

say() { printf '%s\n' "$*" >&2; }

# usage: die STATUS MESSAGE...
die() {
  say "${0##*/}: ${*:2}"
  exit "$1"
}

# Runs a command that changes something, or in a dry run prints it.
act() {
  if [[ $dry_run ]]; then
    printf '%q ' "$@"
    echo
  else
    "$@"
  fi
}

# usage: expect_count WHAT TEXT LEAST
expect_count() {
  [[ $2 =~ ^(0|[1-9][0-9]{0,3})$ && $2 -ge $3 && $2 -le 4096 ]] ||
    die 2 "$1 must be a whole number from $3 to 4096, not '$2'"
}

# usage: expect_words GIVEN LEAST MOST
expect_words() {
  (($1 >= $2 && $1 <= $3)) && return
  usage >&2
  exit 2
}

# Has hmp refuse a bad task or setting now, and not later in a queue.
check_settings() {
  "$hmp" train --dry-run "$@" >/dev/null
}

# Options come before the action. Each but --dry-run takes a value.
dispatch() {
  while [[ ${1-} == -* ]]; do
    case $1 in
      -h | --help) usage && exit ;;
      --dry-run) dry_run=1 && shift ;;
      --*=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" ;;
      *)
        (($# > 1)) || die 2 "$1 needs a value"
        take_option "$1" "$2" || die 2 "unknown option $1; see --help"
        shift 2
        ;;
    esac
  done
  [[ $(type -t "action_${1-}") == function ]] || expect_words 0 1 1
  [[ -f $hmp ]] || die 2 "$hmp is missing; run make first"
  "action_$1" "${@:2}"
}
