"""Measures dashgym beside PyTorch and Stable-Baselines3, on the same cores. scripts/compare-peers.sh runs it."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import compare_peers_layers
import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.callbacks import BaseCallback

import dashgym
from dashgym import sb3
from dashgym.network import Network

PROGRAM = os.environ.get("DASHGYM", "dashgym")
CORES = len(os.sched_getaffinity(0))
GOAL = 10_000
CHECK_EVERY = 61 * 8192  # about half a million steps, in whole updates


def ours(*arguments: object) -> Any:
    return json.loads(subprocess.check_output([PROGRAM, *map(str, arguments), "--json"]))


def rate(work: Callable[[], object], units: int) -> float:
    """Gives the median of a few short measurements."""
    rates = []
    for _ in range(5):
        start, count = time.perf_counter(), 0
        while time.perf_counter() - start < 0.4:
            work()
            count += units
        rates.append(count / (time.perf_counter() - start))
    return statistics.median(rates)


def report(what: str, mine: float, theirs: float, peer: str) -> None:
    print(f"| {what} | {mine:,.0f} | {theirs:,.0f} ({peer}) | {mine / theirs:.2f} |", flush=True)


def torch_step() -> float:
    """Times what `dashgym bench` does: forward, backward, clipping and Adam on 512 observations, on one thread."""
    vector = dashgym.VectorEnv("jsdash", 512)
    features = torch.tensor(vector.reset(seed=0)[0])
    network = Network(vector.features, [128, 64], 5)
    optimiser = torch.optim.Adam(network.parameters(), 1e-7, fused=True)

    def step() -> None:
        logits, value = network(features)
        optimiser.zero_grad()
        torch.autograd.backward(logits.square().sum() + value.square().sum())
        torch.nn.utils.clip_grad_norm_(network.parameters(), 1, foreach=True)
        optimiser.step()

    torch.set_num_threads(1)
    return rate(step, len(features))


def python_vector() -> float:
    vector, random = dashgym.VectorEnv("jsdash", 256), np.random.default_rng(0)
    vector.reset(seed=0)
    return rate(lambda: vector.step(random.integers(5, size=256)), 256)


def time_to_goal(checkpoints: list[tuple[float, Path]]) -> float:
    """Gives the training time of the first checkpoint that totals the goal on the official seeds."""
    return next((t for t, path in checkpoints if ours("eval", "jsdash", "-a", path)["total"] >= GOAL), float("nan"))


def our_ppo(folder: Path, steps: int) -> tuple[float, float, dict[str, Any]]:
    flags = f"--steps {steps} --curriculum none --validation-seeds 1 --keep 1000 --validate-every {CHECK_EVERY}"
    subprocess.run([PROGRAM, "train", "jsdash", "--out", folder, *flags.split()], check=True, capture_output=True)
    kept = [(ours("inspect", path)["seconds"], path) for path in sorted((folder / "history").iterdir())]
    speeds = [json.loads(line)["steps_per_second"] for line in (folder / "metrics.jsonl").read_text().splitlines()]
    return statistics.median(speeds), time_to_goal(kept), ours("inspect", folder)["settings"]


class Schedule(BaseCallback):
    """Lowers the entropy bonus as dashgym does, and keeps checkpoints."""

    def __init__(self, folder: Path, settings: dict[str, Any], vector: dashgym.VectorEnv) -> None:
        super().__init__()
        self.folder, self.settings, self.vector, self.start = folder, settings, vector, time.perf_counter()
        self.kept: list[tuple[float, Path]] = []
        self.updates: list[float] = []  # when each began

    def _on_step(self) -> bool:
        return True

    def _on_rollout_start(self) -> None:
        assert isinstance(self.model, PPO)
        self.updates.append(time.perf_counter())
        done = self.model.num_timesteps / self.settings["steps"]
        self.model.ent_coef = (1 - done) * self.settings["entropy"] + done * self.settings["final_entropy"]
        if self.model.num_timesteps >= (len(self.kept) + 1) * CHECK_EVERY:
            self._on_training_end()

    def _on_training_end(self) -> None:
        assert isinstance(self.model.policy, sb3.Policy)
        self.kept.append((time.perf_counter() - self.start, self.folder / f"{len(self.kept)}.safetensors"))
        self.model.policy.network.save(self.kept[-1][1], "jsdash", self.vector.feature_version)


def peer(settings: dict[str, Any]) -> tuple[PPO, dashgym.VectorEnv]:
    vector = dashgym.VectorEnv("jsdash", settings["envs"], settings={"patience": 50})
    model = PPO(
        sb3.Policy,
        sb3.VecEnv(vector),
        lambda left: left * settings["learning_rate"],
        n_steps=settings["horizon"],
        batch_size=settings["batch"],
        n_epochs=settings["epochs"],
        gamma=settings["gamma"],
        gae_lambda=settings["lambda"],
        clip_range=settings["clip"],
        vf_coef=settings["value_weight"] / 2,  # its value loss is not halved
        max_grad_norm=settings["max_grad_norm"],
        policy_kwargs={"hidden": settings["hidden"]},
        seed=settings["seed"],
    )
    return model, vector


def peer_ppo(folder: Path, settings: dict[str, Any]) -> tuple[float, float]:
    def trial(threads: int) -> float:
        torch.set_num_threads(threads)
        model, _ = peer(settings)
        return rate(lambda: model.learn(1, reset_num_timesteps=False), 1)

    torch.set_num_threads(max({1, CORES}, key=trial))  # whichever suits it better
    model, vector = peer(settings)
    schedule = Schedule(folder, settings, vector)
    model.learn(settings["steps"], schedule)
    speed = settings["envs"] * settings["horizon"] / float(np.median(np.diff(schedule.updates)))
    return speed, time_to_goal(schedule.kept)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--steps", type=int, default=6_000_000, help="for each PPO run")
    steps = parser.parse_args().steps
    torch.set_flush_denormal(True)  # Adam's moments for rare features would otherwise slow PyTorch down
    torch.distributions.Distribution.set_default_validate_args(False)
    print(f"| On {CORES} cores | dashgym | Peer | Ratio |\n|---|---|---|---|")
    bench = {c["name"]: c["rate"] for c in ours("bench", "jsdash")["games"]["jsdash"]}
    report("Training step, samples/s on one thread", bench["network"], torch_step(), "PyTorch")
    for title, mine, theirs in compare_peers_layers.comparisons():
        report(title, mine, theirs, "PyTorch")
    report("256 games stepped from Python, steps/s", python_vector(), bench["vector"], "the same from Go")
    with tempfile.TemporaryDirectory() as folder:
        speed, seconds, settings = our_ppo(Path(folder, "run"), steps)
        peer_speed, peer_seconds = peer_ppo(Path(folder), settings)
    report("PPO, steps/s in the median update", speed, peer_speed, "Stable-Baselines3")
    report(f"PPO, seconds to a total of {GOAL:,}", seconds, peer_seconds, "Stable-Baselines3")


if __name__ == "__main__":
    main()
