#!/usr/bin/env bash
# Makes a tarball, an OCI image and a conda package in build/packages. Run it from the checkout.
set -euo pipefail
version=$(build/hmp --version | cut -d' ' -f2)
out=$PWD/build/packages
tools=$PWD/.deps/package
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
rm -rf "$out"
mkdir -p "$out"

context=$work/context
deploy/package/install.sh "$context/hmp"
tar -czf "$out/hmp-$version-linux-x86_64.tar.gz" --owner=0 --group=0 -C "$context" \
  --transform "s|^hmp|hmp-$version|S" hmp

# The image has no base. Its glibc is the one that hmp was built against.
mkdir -p "$context"/{data,system/{lib64,usr/bin,usr/lib,etc}}
mkdir -m 1777 "$context/system/tmp"
for library in ld-linux-x86-64.so.2 lib{c,m}.so.6 lib{dl,resolv,nss_dns,nss_files}.so.2 \
  libpthread.so.0 librt.so.1; do
  cp -L ".deps/build/x86_64-conda-linux-gnu/sysroot/lib64/$library" "$context/system/lib64"
done
cp -L "$tools/bin/tar" "$context/system/usr/bin"
cp -L "$tools/lib/libiconv.so.2" "$context/system/usr/lib"
echo 'hosts: files dns' >"$context/system/etc/nsswitch.conf"
deploy/package/image.sh deploy/kubernetes/Containerfile "$context" "localhost/hmp:$version" \
  "$out/hmp-$version.oci.tar"

HMP_VERSION=$version HMP_TREE=$context/hmp "$tools/bin/rattler-build" build --quiet \
  -r deploy/package/recipe.yaml -c conda-forge --output-dir "$work/conda" --package-format conda:3
install -m644 "$work"/conda/linux-64/hmp-*.conda "$out"
ls build/packages/*
