#!/usr/bin/env bash
# Trains a game's shipped agent. Run it again to go on after an interruption.
# Usage: scripts/pretrain.sh GAME [DIRECTORY]
set -euo pipefail
cd "$(dirname "$0")/.."
game="${1:?give a game: jsdash, lifter, shelesnake, poker, ltg or connect4}"
runs="${2:-runs/pretrain}/$game"
ls "scripts/pretrain/$game"-1-*.json >/dev/null
go build -o "$runs/dashgym" ./cmd/dashgym

# Each of the game's config files is a run, which starts from the last weights of the one before.
from=""
for config in "scripts/pretrain/$game"-*.json; do
  run="$runs/$(basename "$config" .json)"
  "$runs/dashgym" train "$game" --config "$config" --out "$run" --resume ${from:+--from "$from"}
  from="$run/latest.safetensors"
done
cp "$run/best.safetensors" "checkpoints/pretrained/$game.safetensors"
