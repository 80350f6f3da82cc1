#!/usr/bin/env bash
# Installs one set of dependencies.txt into a folder. usage: install-dependencies.sh SET FOLDER
set -euo pipefail
set_name=$1
prefix=$(realpath -m "$2")
pins=$(dirname "$0")/dependencies.txt

installer=$(command -v micromamba || command -v mamba || command -v conda) || {
  echo "hmp needs micromamba, mamba or conda on PATH: get one with \"\${SHELL}\" <(curl -L micro.mamba.pm/install.sh)" >&2
  exit 1
}
channel=(--override-channels -c conda-forge)

specs() { awk -v set="$1" '$1 == set { print $2 }' "$pins"; }

# Lists a set's package files by address, the one form that installs them without dependencies.
explicit_list() {
  echo @EXPLICIT
  specs "$1" | while read -r spec; do
    "$installer" search "${channel[@]}" --json "$spec" |
      grep -o '"url": *"[^"]*"' | cut -d'"' -f4 | sed -n 1p
  done
}

# usage: unpack create|install SET
unpack() {
  explicit_list "$2" >"$prefix.txt"
  "$installer" "$1" -q -y -p "$prefix" --file "$prefix.txt"
  rm "$prefix.txt"
}

# Only a change of its own pins installs a set anew.
wanted=$(specs "$set_name" && specs "$set_name-unpacked")
if [[ -f $prefix/.installed && $(<"$prefix/.installed") == "$wanted" ]]; then
  exit
fi

echo "Installing the $set_name dependencies into $2" >&2
mkdir -p "$(dirname "$prefix")"
rm -rf "$prefix"
if [[ $set_name == models ]]; then
  unpack create models
  # Installers differ in where they put a Python package when there is no Python.
  ln -sr "$(find "$prefix" -type d -path '*/dm_control/suite')" "$prefix/dmc"
else
  mapfile -t packages < <(specs "$set_name")
  "$installer" create -q -y -p "$prefix" "${channel[@]}" "${packages[@]}"
  [[ -z $(specs "$set_name-unpacked") ]] || unpack install "$set_name-unpacked"
fi
echo "$wanted" >"$prefix/.installed"
