"""Measures what the Python package adds to a step, in the CPU time of both processes. Run it in the checkout's root."""

import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable

import numpy as np

import dashgym


def cost(work: Callable[[int], object], count: int) -> float:
    """Gives the CPU time of one unit of work, without that of starting and ending."""
    times = [sum(os.times()[:4])]
    for units in (1, count + 1):
        work(units)
        times.append(sum(os.times()[:4]))
    return (times[2] - 2 * times[1] + times[0]) / count


def vector(count: int) -> None:
    games, random = dashgym.VectorEnv("jsdash", 256, workers=1), np.random.default_rng(0)
    games.reset(seed=0)
    for _ in range(count):
        games.step(random.integers(5, size=256))
    games.close()


def steps(count: int) -> None:
    with dashgym.Env("jsdash") as env:
        env.reset(seed=0)
        for action in np.random.default_rng(0).integers(5, size=count).tolist():
            if env.step(action)[2]:
                env.reset()


def states(count: int) -> None:
    with dashgym.Env("jsdash") as env:
        env.reset(seed=0)
        for _ in range(count):
            env.restore_state(env.save_state())


def report(what: str, mine: Callable[[int], object], peer: Callable[[int], object], count: int) -> None:
    pairs = [(cost(mine, count), cost(peer, count)) for _ in range(5)]
    times = (f"{statistics.median(side) * 1e6:,.0f} µs" for side in zip(*pairs, strict=True))
    print(what, *times, f"{statistics.median(a / b for a, b in pairs):.2f}", sep=" | ", flush=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        peer = os.path.join(folder, "peer")
        subprocess.run(["go", "test", "-c", "-o", peer, "./cli/internal/bridge"], check=True)

        def from_go(count: int) -> None:
            subprocess.run([peer, "-test.bench=.", f"-test.benchtime={count}x"], check=True, capture_output=True)

        report("A step of 256 games, from Python and from Go", vector, from_go, 800)
    report("Saving and restoring a state, and a step", states, steps, 10_000)


if __name__ == "__main__":
    main()
