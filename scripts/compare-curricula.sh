#!/usr/bin/env bash
# Trains each curriculum with three seeds for the same steps, then draws the curves and prints a Markdown table.
# The task is Lambda Lifter from its true score, in full-sized mines with few lambdas.
# Usage: scripts/compare-curricula.sh [DIRECTORY [STEPS]]
set -euo pipefail
cd "$(dirname "$0")/.."
runs="${1:-runs/curricula}"
steps="${2:-2000000}"
picture="$PWD/docs/images/curricula.png"
curricula=(none ranges learnability)
ranges="--range width=6..30 --range height=6..20 --range lambdas=0.1..1 --range rocks=0..1.5"
go build -o "$runs/dashgym" ./cmd/dashgym
cd "$runs"

for seed in 1 2 3; do
  for curriculum in "${curricula[@]}"; do
    flags="--curriculum $curriculum --seed $seed --out $curriculum-$seed"
    if [ "$curriculum" = none ]; then echo "$flags"; else echo "$flags $ranges"; fi
  done
done | xargs -P "$(getconf _NPROCESSORS_ONLN)" -L 1 ./dashgym train lifter --resume --workers 1 --keep 0 --set feature_version=1 \
  --set reward=score --set lambdas=0.1 --set least=1 --steps "$steps" --validate-every $((steps / 8)) --validation-seeds 100 >&2
./dashgym plot none-? ranges-? learnability-? --metric validation_score --out "$picture" >&2

echo "| Curriculum | Validation score at each eighth of the steps | Final, by seed |"
echo "|---|---|---|"
for curriculum in "${curricula[@]}"; do
  awk -F '"validation_score":' -v name="$curriculum" '
    FNR == 1 { n = 0; runs++ }
    NF > 1 { sum[++n] += $2; last[runs] = $2 + 0 }
    END {
      printf "| `%s` |", name
      for (i = 1; i <= n; i++) printf " %.0f%s", sum[i] / runs, i < n ? "," : " |"
      for (i = 1; i <= runs; i++) printf " %.0f%s", last[i], i < runs ? "," : " |\n"
    }' "$curriculum"-?/metrics.jsonl
done
