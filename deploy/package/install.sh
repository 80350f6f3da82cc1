#!/usr/bin/env bash
# Installs the built hmp under a prefix, with all that it needs but glibc. The result can be moved.
# usage: install.sh PREFIX, from the checkout
set -euo pipefail
prefix=$(realpath -m -- "${1/#\~\//$HOME/}")
home=$prefix/lib/hmp

# Put together beside the old one, which a live run may be using.
staged=$home.new
rm -rf "$staged"
mkdir -p "$staged"/{lib,licenses,deploy/package} "$prefix"/{bin,share/{man/man1,doc/hmp}}
.deps/build/bin/x86_64-conda-linux-gnu-strip --strip-debug build/hmp -o "$staged/hmp"
for library in $(deploy/package/libraries.sh build/hmp); do
  cp -L "build/$library" "$staged/$library"
done
(cd build && find -L models/{dmc,gym} -regextype egrep -regex '.*\.(xml|stl|skn|png)' \
  -exec cp -L --parents -t "$staged" {} +)
mkdir -p "$prefix/include/hmp"
cp -rLT build/include "$prefix/include/hmp"
cp -r deploy/{common.sh,ssh,slurm,kubernetes} "$staged/deploy"
cp deploy/package/libraries.sh "$staged/deploy/package"

# The licences of the packages that those files come from, as far as the installer has kept them.
files=$(deploy/package/libraries.sh build/hmp && printf '%s\n' lib/libxsmm.a dm_control/suite gymnasium/envs)
grep -lF "$files" .deps/{build,models}/conda-meta/*.json | while read -r record; do
  unpacked=$(sed -n 's/.*"extracted_package_dir": *"\([^"]*\)".*/\1/p' "$record")
  [[ ! -d $unpacked/info/licenses ]] ||
    cp -rT "$unpacked/info/licenses" "$staged/licenses/$(basename "$record" .json)"
done
install -Dm644 .deps/charts/LICENSE "$staged/licenses/uplot/LICENSE"

chmod -R u+w,go+rX,go-w "$staged"
rm -rf "$home"
mv "$staged" "$home"
ln -sfn ../lib/hmp/hmp "$prefix/bin/hmp"
for scheduler in ssh slurm kubernetes; do
  ln -sfn "../lib/hmp/deploy/$scheduler/hmp-$scheduler" "$prefix/bin/hmp-$scheduler"
done
cp deploy/monitor/grafana.json "$prefix/share/doc/hmp"
cp -r README.md CHANGELOG.md LICENSE NOTICE docs "$prefix/share/doc/hmp"
cp actor/tasks/file/*.yaml "$prefix/share/doc/hmp/docs/examples"
install -Dm644 deploy/package/completion.bash "$prefix/share/bash-completion/completions/hmp"
deploy/package/man-page.sh "$prefix/bin/hmp" >"$prefix/share/man/man1/hmp.1"
