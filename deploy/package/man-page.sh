#!/usr/bin/env bash
# Prints hmp(1), made of each command's own help. usage: man-page.sh HMP
set -euo pipefail
hmp=$1

verbatim() {
  echo .nf
  sed -e 's/\\/\\e/g' -e 's/-/\\-/g' -e 's/^/\\\&/'
  echo .fi
}

cat <<END
.TH HMP 1 "" "$("$hmp" --version)"
.SH NAME
hmp \\- train MuJoCo control policies on CPUs
.SH SYNOPSIS
$("$hmp" --help | verbatim)
.SH COMMANDS
END
for command in $("$hmp" --help | awk '/^  [a-z]/ { print $1 }'); do
  echo ".SS hmp $command"
  "$hmp" "$command" --help | sed '/^Keys, with/,$d' | verbatim
done
cat <<END
.SH SETTINGS
$("$hmp" train --help | sed -n '/^Keys, with/,$p' | verbatim)
.SH EXIT STATUS
0 when done, 1 after a failure while running, 2 for bad input, and 75 when a preemptible run has paused.
.SH SEE ALSO
The manual in share/doc/hmp, and the help of hmp\\-ssh, hmp\\-slurm and hmp\\-kubernetes.
END
