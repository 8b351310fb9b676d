#!/usr/bin/env bash
# Tests the NEON kernels against their portable twins under qemu-user, which it installs from Debian if it is missing.
set -euo pipefail
cd "$(dirname "$0")/.."
if ! command -v qemu-aarch64 >/dev/null; then
  root=()
  [ "$(id -u)" = 0 ] || root=(sudo)
  "${root[@]}" apt-get update -qq
  "${root[@]}" apt-get install -qq --no-install-recommends qemu-user
fi
CGO_ENABLED=0 GOARCH=arm64 go test -vet=all -exec qemu-aarch64 ./agents/nn/internal/... ./env/internal/flood
