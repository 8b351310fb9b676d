#!/usr/bin/env bash
# Installs PyTorch, Gymnasium and Stable-Baselines3, measures dashgym beside them, and prints a Markdown table.
# Usage: scripts/compare-peers.sh [--steps N]
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/tools.sh
install_python
"$tools/python/bin/python" scripts/compare_peers.py "$@"
