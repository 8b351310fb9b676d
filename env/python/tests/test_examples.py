import json
import runpy
import subprocess
from pathlib import Path

import torch

from dashgym._program import find

EXAMPLES = Path(__file__).parents[3] / "examples" / "python"
torch.set_num_threads(1)


def test_ppo_learns_from_the_grid():
    curve = runpy.run_path(EXAMPLES / "ppo_grid.py")["train"](120_000)
    assert curve[-1] > 2 * curve[3] > 0


def test_self_play_learns_to_beat_random_players(tmp_path):
    path = str(tmp_path / "poker.safetensors")
    runpy.run_path(EXAMPLES / "poker_self_play.py")["train"](15, path)
    command = [find(), "eval", "poker", "--against=random", "--seeds=validation:300", "--json", "--agent"]
    learned, random = (json.loads(subprocess.check_output([*command, agent]))["mean"] for agent in (path, "random"))
    assert learned > random + 0.3
