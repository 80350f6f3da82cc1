#!/usr/bin/env bash
# Builds a Containerfile that starts from scratch and runs nothing, into an OCI archive. It keeps out
# of the user's own container storage. usage: image.sh CONTAINERFILE CONTEXT NAME ARCHIVE
set -euo pipefail
tools=$(realpath "$(dirname "$0")/../../.deps/package")
work=$(mktemp -d)
trap 'chmod -R u+w "$work"; rm -rf "$work"' EXIT
echo '{"default": [{"type": "insecureAcceptAnything"}]}' >"$work/policy.json" # nothing is pulled
CONTAINERS_HELPER_BINARY_DIR=$tools/lib/podman PATH=$tools/bin:$PATH \
  buildah --root "$work/images" --runroot "$work/state" --storage-driver vfs build --quiet \
  --isolation chroot --pull=never --signature-policy "$work/policy.json" -f "$1" \
  -t "oci-archive:$work/image.tar:$3" "$2" >/dev/null
mv "$work/image.tar" "$4"
