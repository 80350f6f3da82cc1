#!/usr/bin/env bash
# Each way to install hmp trains in an empty environment, with the checkout hidden. The image's turn
# is in kubernetes.sh.
source tests/cluster/common.sh

# usage: trains PREFIX
trains() {
  # shellcheck disable=SC2016
  unshare -mn sh -c 'mount -t tmpfs none "$1" && exec env -i "$2/bin/hmp" train cartpole-swingup \
    stop_at_return=720 --out "$2.run"' sh "$checkout" "$scratch/$1"
  policy_scores "$1.run"
  [[ -s $1/share/man/man1/hmp.1 && -s $1/share/bash-completion/completions/hmp ]]
  "$1/bin/hmp-ssh" --help
}

trains 'the prefix'

installer=$(command -v micromamba || command -v mamba || command -v conda)
printf '@EXPLICIT\nfile://%s\n' "$(cp -v "$checkout"/build/packages/hmp-*.conda . >&2 && realpath hmp-*.conda)" >list.txt
CONDA_PKGS_DIRS=$scratch/cache "$installer" create -q -y -p "$scratch/conda" --file list.txt
trains conda

git clone -q "file://$checkout" clone
make -C clone install PREFIX="$scratch/from git"
rm -rf clone
trains 'from git'
