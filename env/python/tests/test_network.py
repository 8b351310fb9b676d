import json
import subprocess
from pathlib import Path

import pytest
import torch
from stable_baselines3 import PPO

import dashgym
from dashgym import sb3
from dashgym._program import find
from dashgym.network import Network

PRETRAINED = Path(__file__).parents[3] / "checkpoints" / "pretrained"


def evaluate(game, agent, *flags):
    return json.loads(subprocess.check_output([find(), "eval", game, "--agent", agent, "--json", *flags]))


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("jsdash", {}),
        ("lifter.v1", {}),
        ("lifter", {"settings": {"feature_version": 2}}),
        ("poker.v1", {}),
        ("poker", {"view": ["features", "values"]}),
        ("ltg.v1", {}),
        ("ltg", {"settings": {"feature_version": 2}}),
    ],
)
def test_a_checkpoint_plays_the_same_games_in_pytorch(name, options):
    game, path = name.removesuffix(".v1"), PRETRAINED / f"{name}.safetensors"
    network = Network.load(path)
    with dashgym.Env(game, **options) as env:
        for episode in evaluate(game, path, "--seeds=1-3", "--moves=likeliest")["episodes"]:
            seen, info = env.reset(options={"level": episode["seed"]})
            ended, steps = False, 0
            while not ended:
                inputs = [seen["features"], seen["scalars"]] if "view" in options else [seen]
                logits = network(*(torch.tensor(view[None]) for view in inputs))[0][0]
                action = logits.masked_fill(torch.tensor(info["action_mask"] == 0), -torch.inf).argmax()
                seen, _, ended, _, info = env.step(int(action))
                steps += 1
            assert info["score"] == episode["score"]
            assert "seat" in episode or steps == episode["steps"]


def test_a_damaged_checkpoint_is_refused(tmp_path):
    data = (PRETRAINED / "poker.safetensors").read_bytes()
    (tmp_path / "bad").write_bytes(data[:-1] + bytes([data[-1] ^ 1]))
    with pytest.raises(ValueError, match="damaged"):
        Network.load(tmp_path / "bad")


def test_what_stable_baselines_learns_can_be_evaluated_and_exported(tmp_path):
    torch.set_num_threads(1)
    vector = dashgym.VectorEnv("jsdash", 128, settings={"patience": 50, "haste_penalty": 0})
    settings = {"n_steps": 32, "batch_size": 512, "n_epochs": 1, "ent_coef": 0.01, "vf_coef": 0.25, "gae_lambda": 0.9}
    model = PPO(sb3.Policy, sb3.VecEnv(vector), 0.002, seed=1, **settings)
    model.learn(500_000)
    path = tmp_path / "learned.safetensors"
    model.policy.network.save(path, vector.game, vector.feature_version)
    vector.close()
    learned, random = (evaluate("jsdash", agent, "--seeds=validation:40")["mean"] for agent in (path, "random"))
    assert learned > 4 * random
    subprocess.run([find(), "export", "jsdash", "--agent", path, "--out", tmp_path / "bot.js"], check=True)
