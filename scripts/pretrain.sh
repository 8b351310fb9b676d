#!/usr/bin/env bash
# Trains the shipped JSDash agent from nothing. Run it again to go on after an interruption.
# Usage: scripts/pretrain.sh [DIRECTORY]
set -euo pipefail
cd "$(dirname "$0")/.."
runs="${1:-runs/pretrain}"
go build -o "$runs/dashgym" ./cmd/dashgym

train() { "$runs/dashgym" train jsdash --workers 2 --resume "$@"; }
train --config scripts/pretrain/jsdash-skills.json --out "$runs/skills"
train --config scripts/pretrain/jsdash-contest.json --out "$runs/contest" --from "$runs/skills/latest.safetensors"
train --config scripts/pretrain/jsdash-polish.json --out "$runs/polish" --from "$runs/contest/latest.safetensors"
cp "$runs/polish/best.safetensors" checkpoints/pretrained/jsdash.safetensors
