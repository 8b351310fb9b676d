#!/usr/bin/env bash
# Fails if an exported Go name of a pinned release has changed incompatibly. Any arguments go to apidiff instead.
set -euo pipefail
apidiff() { go run golang.org/x/exp/cmd/apidiff@v0.0.0-20261211212107-2c960c75c82f "$@"; }
if [ $# -gt 0 ]; then
  apidiff "$@"
  exit
fi

cd "$(dirname "$0")/.."
for api in internal/compat/testdata/*/api.zip; do
  # apidiff exits with 0 whatever it finds.
  changes=$(apidiff -m -incompatible "$api" "$(go list -m)" 2> >(grep -v '^Ignoring internal package' >&2))
  if [ -n "$changes" ]; then
    printf 'These changes break programs written for release %s:\n%s\n' "$(basename "$(dirname "$api")")" "$changes" >&2
    exit 1
  fi
done
