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

# The installer's own quiet mode would hide why it fails.
run_installer() {
  local output
  output=$("$installer" "$@" -y -p "$prefix" 2>&1) || { tail -n 30 <<<"$output" >&2 && return 1; }
}

# usage: unpack create|install SET
unpack() {
  explicit_list "$2" >"$prefix.txt"
  run_installer "$1" --file "$prefix.txt"
  rm "$prefix.txt"
}

# Only a change of its own pins installs a set anew.
wanted=$(specs "$set_name" && specs "$set_name-unpacked" && specs "$set_name-npm")
if [[ -f $prefix/.installed && $(<"$prefix/.installed") == "$wanted" ]]; then
  exit
fi

mkdir -p "$(dirname "$prefix")"
# One set at a time: two installers that unpack the same package corrupt their cache.
exec 9>"$(dirname "$prefix")/.lock"
flock 9
echo "Installing the $set_name dependencies into $2" >&2
rm -rf "$prefix"
if [[ $set_name == models ]]; then
  unpack create models
  # Installers differ in where they put a Python package when there is no Python.
  ln -sr "$(find "$prefix" -type d -path '*/dm_control/suite')" "$prefix/dmc"
  ln -sr "$(find "$prefix" -type d -path '*/gymnasium/envs/mujoco/assets')" "$prefix/gym"
else
  mapfile -t packages < <(specs "$set_name")
  run_installer create "${channel[@]}" "${packages[@]}"
  [[ -z $(specs "$set_name-unpacked") ]] || unpack install "$set_name-unpacked"
fi
# The compiler would write this folder's path into every program, unquoted, so a space in it breaks.
[[ $set_name != build ]] || sed -i 's/%{!static:-rpath [^}]*}//' "$prefix"/lib/gcc/*/*/specs
# Node.js only fetches, and makes way for what it has fetched.
awk -v set="$set_name-npm" '$1 == set { print $2, $3 }' "$pins" | while read -r package checksum; do
  tarball=$(cd "$prefix" && PATH=$prefix/bin:$PATH npm pack --silent --cache cache "$package")
  sha256sum --quiet -c <<<"$checksum $prefix/$tarball"
  mv "$prefix/$tarball" "$prefix.tgz"
  rm -r "$prefix" && mkdir "$prefix"
  tar -xzf "$prefix.tgz" -C "$prefix" --strip-components 1
  rm "$prefix.tgz"
done
echo "$wanted" >"$prefix/.installed"
