#!/usr/bin/env bash
# Trains each curriculum with three seeds for the same steps, then draws the curves and prints a Markdown table.
# Usage: scripts/compare-curricula.sh [DIRECTORY [STEPS]]
set -euo pipefail
cd "$(dirname "$0")/.."
runs="${1:-runs/curricula}"
steps="${2:-6000000}"
picture="$PWD/docs/images/curricula.png"
go build -o "$runs/dashgym" ./cmd/dashgym
cd "$runs"

for seed in 1 2 3; do
  for curriculum in none stages replay; do echo "--curriculum $curriculum --seed $seed --out $curriculum-$seed"; done
done | xargs -P "$(getconf _NPROCESSORS_ONLN)" -L 1 ./dashgym train jsdash --resume --workers 1 --keep 0 \
  --steps "$steps" --validate-every $((steps / 6)) >&2
./dashgym plot none-? stages-? replay-? --metric validation_score --out "$picture" >&2

echo "| Curriculum | Validation score at each sixth of the steps | Final, by seed |"
echo "|---|---|---|"
for curriculum in none stages replay; do
  awk -F '"validation_score":' -v name="$curriculum" '
    FNR == 1 { n = 0; runs++ }
    NF > 1 { sum[++n] += $2; last[runs] = $2 + 0 }
    END {
      printf "| `%s` |", name
      for (i = 1; i <= n; i++) printf " %.0f%s", sum[i] / runs, i < n ? "," : " |"
      for (i = 1; i <= runs; i++) printf " %.0f%s", last[i], i < runs ? "," : " |\n"
    }' "$curriculum"-?/metrics.jsonl
done
