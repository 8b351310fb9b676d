"""Steps Gymnasium environments for the Go package beside this file. It needs only gymnasium.

A request or an answer is a byte for its kind, four for its length, and then its content. The answer to a reset or
a step has a record for each environment: the reward, the status, a byte for each action, and the observation's parts.
"""

import ast
import contextlib
import copy
import importlib
import itertools
import json
import math
import os
import random
import signal
import struct
import sys
import threading
import time
import traceback
from collections.abc import Iterator
from typing import Any

# The pipes move out of the way before anything is imported that might print or read.
requests, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
os.dup2(2, 1)
answers.write(b"\n\0dashgym\n")
answers.flush()

HEADER, OUTCOME = struct.Struct("<cI"), struct.Struct("<dB")
RUNNING, TERMINATED, TRUNCATED = 0, 1, 2
MAX_ACTIONS = 4096


def answer(kind: bytes, content: bytes = b"") -> None:
    answers.write(HEADER.pack(kind, len(content)) + content)
    answers.flush()


try:
    import gymnasium
    import numpy as np
    from gymnasium import spaces
except ImportError as missing:
    advice = "install gymnasium there, or set DASHGYM_PYTHON to a Python that has it"
    answer(b"e", f"{sys.executable} cannot import gymnasium ({missing}): {advice}".encode())
    sys.exit(1)


class RefusalError(Exception):
    """Something about the environment that dashgym cannot work with."""


def keyword(text: str) -> Any:
    """Reads the value of --set as JSON or as a Python literal, or else leaves it as text."""
    for read in (json.loads, ast.literal_eval):
        with contextlib.suppress(ValueError, SyntaxError):
            return read(text)
    return {"true": True, "false": False, "none": None, "inf": math.inf, "-inf": -math.inf}.get(text.lower(), text)


def make(name: str, settings: dict[str, str]) -> Any:
    module, _, bare = name.rpartition(":")
    if module and bare not in gymnasium.registry:
        # Packages from before Gymnasium 1.0 leave it to their users to call this.
        register = getattr(importlib.import_module(module), "register_envs", None)
        if register and register is not getattr(gymnasium, "register_envs", None) and bare not in gymnasium.registry:
            register()
    keywords: dict[str, Any] = {"disable_env_checker": True}  # Layout checks every observation, not just the first
    return gymnasium.make(name, **keywords | {key: keyword(text) for key, text in settings.items()})


def members(space: Any) -> list[Any]:
    return list(space.values() if isinstance(space, spaces.Dict) else space)


def choices(space: Any) -> list[Any]:
    """Lists every action of a discrete space. In a product the last part varies fastest."""
    if isinstance(space, spaces.Discrete):
        check_count(space, int(space.n))
        return list(range(int(space.start), int(space.start) + int(space.n)))
    if isinstance(space, (spaces.MultiDiscrete, spaces.MultiBinary)):
        sizes = np.broadcast_to(getattr(space, "nvec", 2), space.shape).ravel().tolist()
        check_count(space, math.prod(sizes))
        digits = itertools.product(*map(range, sizes))
        return [(np.reshape(d, space.shape) + getattr(space, "start", 0)).astype(space.dtype) for d in digits]
    if isinstance(space, (spaces.Tuple, spaces.Dict)):
        parts = [choices(part) for part in members(space)]
        check_count(space, math.prod(map(len, parts)))
        products = list(itertools.product(*parts))
        return [dict(zip(space, p, strict=True)) for p in products] if isinstance(space, spaces.Dict) else products
    raise RefusalError(f"the action space {space!s:.80} is not supported: dashgym needs discrete actions")


def check_count(space: Any, count: int) -> None:
    if count > MAX_ACTIONS:
        raise RefusalError(f"the action space {space!s:.80} has too many actions: the limit is {MAX_ACTIONS}")


def parts(space: Any, path: tuple[Any, ...] = ()) -> Iterator[tuple[tuple[Any, ...], dict[str, Any]]]:
    """Gives the keys that lead to each array in an observation, and a description of it."""
    if isinstance(space, (spaces.Dict, spaces.Tuple)):
        for key, part in space.items() if isinstance(space, spaces.Dict) else enumerate(space):
            if key != "action_mask" or path or len(space) == 1:
                yield from parts(part, (*path, key))
        return
    about: dict[str, Any] = {"name": ".".join(map(str, path)) or "observation", "shape": space.shape}
    if isinstance(space, spaces.Box):
        bounds = [np.unique(space.low), np.unique(space.high)]
        about["type"] = "u1" if space.dtype in (bool, np.uint8) else "<f4"
        about["uniform"] = all(bound.size == 1 and abs(float(bound[0])) < 1e30 for bound in bounds)
    elif isinstance(space, spaces.MultiBinary):
        about |= {"type": "<i8", "binary": True}
    elif isinstance(space, (spaces.Discrete, spaces.MultiDiscrete)):
        sizes = np.ravel(space.n if isinstance(space, spaces.Discrete) else space.nvec)
        starts = np.broadcast_to(np.ravel(getattr(space, "start", 0)), sizes.shape)
        about |= {"type": "<i8", "sizes": sizes.tolist(), "starts": starts.tolist()}
    else:
        where = f" of {about['name']}" if path else ""
        raise RefusalError(
            f"the observation space {space!s:.80}{where} is not supported: "
            "want Box, Discrete, MultiDiscrete or MultiBinary, or a Dict or Tuple of them"
        )
    yield path, about


class Layout:
    """Turns what an environment returns into records."""

    def __init__(self, env: Any) -> None:
        self.space, self.actions = env.action_space, choices(env.action_space)
        found = list(parts(env.observation_space))
        self.about = {"actions": list(map(self.name, self.actions)), "parts": [about for _, about in found]}
        self.parts = [(path, np.dtype(a["type"]), tuple(a["shape"]), a["name"]) for path, a in found]
        self.anything = b"\1" * len(self.actions)
        shown = env.observation_space
        self.shows_mask = isinstance(shown, spaces.Dict) and "action_mask" in shown.spaces
        self.asks_mask = hasattr(env.unwrapped, "action_masks") and env.action_space == env.unwrapped.action_space

    @staticmethod
    def name(action: Any) -> str:
        return json.dumps(action, default=lambda array: array.tolist())

    def write(self, record: list[bytes], env: Any, observation: Any, info: Any, status: int) -> None:
        if status != RUNNING:
            mask = None
        elif self.shows_mask:
            mask = observation["action_mask"]
        else:
            mask = info.get("action_mask") if info else None
            if mask is None and self.asks_mask:
                mask = env.unwrapped.action_masks()
        record.append(self.anything if mask is None else self.legal(mask))
        for path, dtype, shape, name in self.parts:
            part = observation
            try:
                for key in path:
                    part = part[key]
                array = np.asarray(part, dtype)
            except (LookupError, TypeError, ValueError, OverflowError) as error:
                raise RefusalError(f"{name} does not fit the observation space: {error!r}") from error
            if array.shape != shape and array.size != math.prod(shape):
                raise RefusalError(f"{name} has the shape {array.shape}, but its space has {shape}")
            record.append(array.tobytes())

    def legal(self, mask: Any) -> bytes:
        """Takes a mask over all the actions, or one for each part of a product, as that space's sample does."""
        if isinstance(self.space, spaces.Discrete):
            legal = np.asarray(mask, bool)
        else:
            mask = [mask[key] for key in self.space] if isinstance(mask, dict) else mask
            legal = self.combine(np.concatenate([np.ravel(part) for part in mask]))
        if legal.size != len(self.actions):
            raise RefusalError(f"action_mask has {legal.size} elements, which does not fit {self.space}")
        return legal.tobytes()

    def combine(self, mask: Any) -> Any:
        if isinstance(self.space, spaces.MultiBinary) and mask.size == math.prod(self.space.shape):
            mask = np.stack([mask != 1, mask != 0], 1).ravel()  # 0 and 1 fix a bit, and 2 leaves it free
        if isinstance(self.space, (spaces.MultiDiscrete, spaces.MultiBinary)):
            sizes = np.broadcast_to(getattr(self.space, "nvec", 2), self.space.shape).ravel()
        else:
            sizes = np.array([getattr(part, "n", 0) for part in members(self.space)])
        if mask.size != sizes.sum():
            return mask.astype(bool)
        legal = np.ones(1, bool)
        for part in np.split(mask.astype(bool), sizes.cumsum()[:-1]):
            legal = np.outer(legal, part).ravel()
        return legal


class Worker:
    """Holds environments by their numbers."""

    def __init__(self, name: str, settings: dict[str, str]) -> None:
        self.name = name
        self.envs: dict[int, Any] = {}
        self.settings: dict[int, dict[str, str]] = {}
        self.due = 0.0
        env = make(name, settings)
        self.layout = Layout(env)
        env.close()

    def beat(self) -> None:
        """Tells a long batch from a hang."""
        answer(b"w")
        self.due = time.monotonic() + 0.1

    def reset(self, orders: list[dict[str, Any]]) -> list[bytes]:
        record: list[bytes] = []
        for order in orders:
            number, seed = order["number"], order["seed"]
            if self.settings.get(number) != order["settings"]:
                self.close(number)
                self.envs[number], self.settings[number] = make(self.name, order["settings"]), order["settings"]
                if [about for _, about in parts(self.envs[number].observation_space)] != self.layout.about["parts"]:
                    raise RefusalError("the observation space differs from that of the first environment made")
                if self.envs[number].action_space != self.layout.space:
                    raise RefusalError("the action space differs from that of the first environment made")
            random.seed(seed)  # many environments draw from the global generators
            np.random.seed(seed % 2**32)
            result = self.envs[number].reset(seed=seed)
            if not isinstance(result, tuple) or len(result) != 2:
                raise RefusalError("reset has to return an observation and an info")
            record.append(OUTCOME.pack(0, RUNNING))
            self.layout.write(record, self.envs[number], result[0], result[1], RUNNING)
            if time.monotonic() > self.due:
                self.beat()
        return record

    def step(self, orders: bytes) -> list[bytes]:
        record: list[bytes] = []
        envs, actions, write, now = self.envs, self.layout.actions, self.layout.write, time.monotonic
        plain = isinstance(actions[0], int)
        for number, action in struct.iter_unpack("<II", orders):
            env = envs[number]
            result = env.step(actions[action] if plain else copy.deepcopy(actions[action]))
            try:
                observation, reward, terminated, truncated, info = result
                status = TERMINATED if terminated else TRUNCATED if truncated else RUNNING
                record.append(OUTCOME.pack(reward.item() if type(reward) is np.ndarray else reward, status))
            except (TypeError, ValueError, struct.error) as error:
                want = "an observation, a number, terminated, truncated and an info"
                raise RefusalError(f"step has to return {want} ({error})") from error
            write(record, env, observation, info, status)
            if now() > self.due:
                self.beat()
        return record

    def close(self, number: int) -> None:
        self.settings.pop(number, None)
        if number in self.envs:
            self.envs.pop(number).close()


def explain(error: BaseException) -> str:
    if isinstance(error, (RefusalError, gymnasium.error.Error)):
        return str(error)
    place = traceback.extract_tb(error.__traceback__)[-1]
    is_theirs = not place.filename.startswith(("<", os.path.dirname(gymnasium.__file__) + os.sep))
    where = f" in {place.name} ({place.filename}:{place.lineno})" if is_theirs else ""
    return f"{type(error).__name__}{where}: {error}"


def follow(parent: int) -> None:
    """Ends this process when dashgym has gone, even in the middle of a step. On Linux the kernel does it sooner."""
    while os.getppid() == parent:
        time.sleep(1)
    os.killpg(0, signal.SIGKILL)


def serve() -> None:
    signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the trainer, which has to finish its step
    if sys.platform not in ("linux", "win32"):
        threading.Thread(target=follow, args=(os.getppid(),), daemon=True).start()
    answer(b"k")
    while header := requests.read(HEADER.size):
        kind, size = HEADER.unpack(header)
        content, record = requests.read(size), []
        try:
            if kind == b"d":
                worker = Worker(**json.loads(content))
                record = [json.dumps(worker.layout.about).encode()]
            worker.due = time.monotonic() + 0.1
            if kind == b"s":
                record = worker.step(content)
            elif kind == b"r":
                record = worker.reset(json.loads(content))
            elif kind == b"c":
                for number in json.loads(content):
                    worker.close(number)
        except BaseException as error:  # sys.exit in an environment too
            traceback.print_exc()
            answer(b"e", explain(error).encode(errors="replace"))
        else:
            answer(b"k", b"".join(record))


serve()
