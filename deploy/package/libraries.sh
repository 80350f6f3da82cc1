#!/usr/bin/env bash
# Lists the libraries that a program loads from the lib folder beside it, as lib/NAME. With them it
# needs only glibc. usage: libraries.sh PROGRAM
set -euo pipefail
folder=$(dirname "$(realpath "$1")")
ldd "$1" | while read -r name _; do
  [[ $name == */* || ! -e $folder/lib/$name ]] || echo "lib/$name"
done
