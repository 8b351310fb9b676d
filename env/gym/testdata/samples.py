"""Environments for the tests: one with any spaces, and one that goes wrong in a chosen way."""

import os
import subprocess
import sys
import time

import gymnasium
import numpy as np
from gymnasium import spaces

print("imported")


def count(*shape, dtype=np.float32):
    return np.arange(np.prod(shape)).reshape(shape).astype(dtype)


class Shown(gymnasium.Env):
    """Always shows the same. Its keywords are Python expressions, and so is the reward, which may use `action`."""

    def __init__(self, space="Discrete(2)", shows="0", actions="Discrete(2)", info="dict()", reward="0", value=None):
        self.names = {name: getattr(spaces, name) for name in spaces.__all__} | {
            "np": np,
            "count": count,
            "value": value,
        }
        self.observation_space, self.action_space, self.shows, self.info = (
            eval(str(text), self.names) for text in (space, actions, shows, info)
        )
        self.reward = str(reward)

    def reset(self, *, seed=None, options=None):
        return self.shows, self.info

    def step(self, action):
        assert self.action_space.contains(action)
        return self.shows, eval(self.reward, self.names | {"action": action}), False, False, self.info


class Faulty(gymnasium.Env):
    """Goes wrong in its third step. It starts a program of its own, and writes both their numbers to a file."""

    observation_space, action_space = spaces.Box(-np.inf, np.inf, (2,)), spaces.Discrete(2)

    def __init__(self, pids):
        self.pids = pids

    def reset(self, *, seed=None, options=None):
        with open(self.pids, "a") as file:
            print(os.getpid(), subprocess.Popen(["sleep", "600"]).pid, file=file)
        self.steps, self.fault = 0, ["throw", "exit", "crash", "hang", "nan", "shape", "old", "print"][seed]
        return np.zeros(2), {}

    def step(self, action):
        self.steps += 1
        fault = self.fault if self.steps == 3 else None
        if fault == "throw":
            raise RuntimeError("the wheels\ncame off")
        if fault == "exit":
            sys.exit(4)
        if fault == "crash":
            print("last words")
            os._exit(3)
        if fault == "hang":
            with open(self.pids, "a") as file:
                print("hanging", file=file)
            time.sleep(600)
        if fault == "print":
            os.write(1, b"k\0\0\0\0" * 50000)
            assert sys.stdin.read() == ""
        if fault == "old":
            return np.zeros(2), 0, False, {}
        return {"nan": [0, np.nan], "shape": np.zeros(3)}.get(fault, np.zeros(2)), 1, self.steps == 5, False, {}


gymnasium.register("Shown-v0", Shown)
gymnasium.register("Faulty-v0", Faulty)
