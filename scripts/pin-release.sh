#!/usr/bin/env bash
# Records what a release promises, for internal/compat and scripts/apidiff.sh to hold every later version to.
# Usage: scripts/pin-release.sh COMMIT
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
out="$root/internal/compat/testdata/$1"
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir -p "$out" "$scratch/source" "$scratch/files"

git -C "$root" archive "$1" | tar -x -C "$scratch/source"
cd "$scratch/source"
export GOFLAGS=-trimpath
go build -o "$scratch/dashgym" ./cmd/dashgym
"$root/scripts/apidiff.sh" -m -w "$out/api.zip" "$(go list -m)"
PATH="$scratch:$PATH"
cd "$scratch/files"

# flags.txt has a line for each command: its name, a colon, and its flags.
for command in bench bridge collect eval export games inspect merge plot replay train play\ {jsdash,lifter,ltg,poker,shelesnake}; do
  echo "$command:" $(dashgym $command --help | grep -oE '^ +(-[a-zA-Z], )?--[a-z-]+' | tr -d ,)
done >"$out/flags.txt"

# transcript.txt has each call after a $, and then what it printed.
: >"$out/transcript.txt"
record() { { echo "\$ $*" && dashgym "$@"; } >>"$out/transcript.txt"; }

# Trains until two validations have passed, and then interrupts the run.
pin() { # GAME SETTINGS TRAINING_FLAGS
  local game=$1 set=$2
  dashgym train "$game" $set $3 --out "$game" --workers 1 --hidden 16 --envs 4 --batch 64 --validation-seeds 2 \
    --validate-every 1024 --steps 100000000 2>/dev/null &
  until [ "$(grep -sc validation_score "$game/metrics.jsonl")" -ge 2 ] 2>/dev/null; do sleep 0.005; done
  kill -TERM $!
  wait $! || true

  record inspect "$game/latest.safetensors" --json
  record eval "$game" $set --agent "$game" --seeds 1-3 --json
  record eval "$game" $set --agent "$game/latest.safetensors" --moves likeliest --seeds 4 --json
  dashgym eval "$game" $set --agent "$game" --seeds 1-2 --records "$game.jsonl" >/dev/null
  record replay "$game" "$game.jsonl" --json

  # The first update after resuming shows whether the whole state came back.
  cp -r "$game" "$scratch/resumed"
  local rows steps
  rows=$(wc -l <"$game/metrics.jsonl")
  steps=$(dashgym inspect "$game/latest.safetensors" --json | grep -oE '"steps":[0-9]+' | head -1 | cut -d: -f2)
  dashgym train "$game" --out "$scratch/resumed" --resume --steps $((steps + 1024)) >/dev/null 2>&1
  sed -n "$((rows + 1))p" "$scratch/resumed/metrics.jsonl" >"$game.resumed.json"
  rm -r "$scratch/resumed" "$game/.lock"
}
league="--horizon 64 --freeze-every 1024 --pool 1"
pin jsdash "--set frames=60" "--horizon 16 --keep 0"
pin lifter "--set width=12 --set height=10" "--horizon 16 --keep 1 --curriculum replay"
pin shelesnake "--set time=40 --set players=4 --set radius=70" "$league --keep 1 --curriculum none"
pin poker "--set stack=200" "$league --keep 0"
pin ltg "--set cut=200" "$league --keep 0"

record eval jsdash --agent jsdash --agent greedy --set frames=60 --seeds 1-3 --json
record eval poker --agent poker --agent tight --agent random --round-robin --set stack=200 --seeds 1-3 --json
for share in 1 2; do dashgym eval poker --agent poker --seeds 1-3 --share $share/2 --json; done >shares.jsonl
record merge shares.jsonl
record play lifter --agent greedy --seed 1 --quiet --json
record play shelesnake shelesnake 2 claim --time 40 --radius 70 --seed 1 --json
record play poker poker tight --games 4 --seed 1 --json
record play ltg idle looper --seed 1 --json

tar --sort=name --owner=0 --group=0 --numeric-owner -c -- * | gzip -9n >"$out/files.tar.gz"
