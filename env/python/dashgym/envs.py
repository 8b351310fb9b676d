"""One game, and many at once. docs/python.md describes the observations and the keywords."""

import base64
from collections.abc import Mapping, Sequence
from typing import Any, Literal

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from gymnasium.vector.utils import batch_space
from numpy.typing import ArrayLike, NDArray

from dashgym._program import Program

Array = NDArray[Any]
Info = dict[str, Any]

_TERMINATED, _TRUNCATED = 1, 2
_METADATA: dict[str, Any] = {"render_modes": ["rgb_array"], "render_fps": 10}


class VectorEnv(gymnasium.vector.VectorEnv[Array, ArrayLike, Array]):
    """Games that the program steps together. One that ends is reset in the same step."""

    metadata = _METADATA | {"autoreset_mode": AutoresetMode.SAME_STEP}

    def __init__(
        self,
        game: str,
        num_envs: int = 1,
        *,
        view: Literal["features", "multi_hot", "grid"] = "features",
        against: str | None = None,
        settings: Mapping[str, object] | None = None,
        workers: int | None = None,
        render_mode: str | None = None,
        timeout: float = 60,
    ) -> None:
        if render_mode not in (None, "rgb_array"):
            raise ValueError(f"render_mode is {render_mode!r}: want None or 'rgb_array'")
        flags = {"view": view, "against": against, "workers": workers}
        arguments = [f"--{name}={value}" for name, value in flags.items() if value is not None]
        arguments += [f"--set={key}={value}" for key, value in (settings or {}).items()]
        self._program = Program([*arguments, "--", game], num_envs, timeout)
        self._arrays, about = self._program.arrays, self._program.about
        self._started = False
        self.game, self.num_envs, self.render_mode = game, num_envs, render_mode
        self.features: int = about["features"]
        self.feature_version: int = about["feature_version"]

        shape = self._arrays["observations"].shape[1:]
        self._dtype: type[np.int32 | np.uint8] = np.int32 if view == "features" else np.uint8
        high = {"features": self.features, "multi_hot": 1, "grid": 255}[view]
        self.single_observation_space = spaces.Box(0, high, shape, self._dtype)
        seats, actions = about["seats"], about["actions"]
        self.single_action_space = spaces.Discrete(actions) if seats == 1 else spaces.MultiDiscrete([actions] * seats)
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Starts on training levels that the seed fixes, or first on those in options["levels"], one for each game."""
        super().reset(seed=seed)
        levels: Sequence[int] = (options or {}).get("levels", [])
        if len(levels) not in (0, self.num_envs) or not all(0 <= level < 2**63 for level in levels):
            raise ValueError(f"want {self.num_envs} levels, each a seed from 0 up, and got {levels}")
        self._program.ask(seed=int(self.np_random.integers(2**63)), levels=[int(level) for level in levels])
        self._started = True
        return self._arrays["observations"].astype(self._dtype), self._info()

    def step(self, actions: ArrayLike) -> tuple[Array, Array, Array, Array, Info]:
        if not self._started:
            raise gymnasium.error.ResetNeeded("call reset before step")
        chosen = np.asarray(actions)
        if chosen.shape != self.action_space.shape or chosen.dtype.kind not in "iu":
            raise ValueError(
                f"want whole numbers in the shape {self.action_space.shape}, not {chosen.dtype} {chosen.shape}"
            )
        self._arrays["actions"][:] = chosen
        self._program.step()
        status, info = self._by_game("status")[:, 0], self._info()
        if status.any():
            ended = status != 0
            final = np.full(self.num_envs, None, object)
            for game in np.flatnonzero(ended):
                final[game] = self._arrays["final"][game].astype(self._dtype)
            final_info = {"score": info["score"], "_score": ended}
            info |= {"final_obs": final, "_final_obs": ended, "final_info": final_info, "_final_info": ended}
            info["score"] = np.where(ended, 0, info["score"])
        rewards = self._by_game("rewards").sum(axis=1, dtype=np.float64)
        observations = self._arrays["observations"].astype(self._dtype)
        return observations, rewards, status == _TERMINATED, status == _TRUNCATED, info

    def action_masks(self) -> Array:
        """Is true for each action that is legal."""
        return self._arrays["legal"].astype(bool)

    def render(self) -> tuple[Array, ...] | None:  # type: ignore[override]
        return tuple(self._picture(game) for game in range(self.num_envs)) if self.render_mode else None

    def close_extras(self, **kwargs: object) -> None:
        if hasattr(self, "_program"):  # this is also called when __init__ has failed
            self._program.close()

    def _by_game(self, name: str) -> Array:
        return self._arrays[name].reshape(self.num_envs, -1)

    def _info(self) -> Info:
        everywhere = np.ones(self.num_envs, bool)
        mask, score = self._arrays["legal"].copy(), self._by_game("scores")[:, 0].copy()
        return {"action_mask": mask, "_action_mask": everywhere, "score": score, "_score": everywhere}

    def _picture(self, game: int) -> Array:
        answer = self._program.ask(render=game)
        pixels = np.frombuffer(base64.b64decode(answer["rgba"]), np.uint8)
        return pixels.reshape(answer["height"], -1, 4)[..., :3].copy()


class Env(gymnasium.Env[Array, ArrayLike]):
    """One game. It takes the keywords of VectorEnv."""

    metadata = _METADATA

    def __init__(self, game: str, *, render_mode: str | None = None, **keywords: Any) -> None:
        self._vector = VectorEnv(game, 1, render_mode=render_mode, **keywords)
        self.render_mode = render_mode
        self.features, self.feature_version = self._vector.features, self._vector.feature_version
        self.observation_space = self._vector.single_observation_space
        self.action_space = self._vector.single_action_space

    def reset(self, *, seed: int | None = None, options: Info | None = None) -> tuple[Array, Info]:
        """Starts on a training level that the seed fixes, or on the level whose own seed is options["level"]."""
        super().reset(seed=seed)
        levels = [options["level"]] if options and "level" in options else []
        observations, info = self._vector.reset(seed=int(self.np_random.integers(2**63)), options={"levels": levels})
        return observations[0], {"action_mask": info["action_mask"][0], "score": float(info["score"][0])}

    def step(self, action: ArrayLike) -> tuple[Array, float, bool, bool, Info]:
        observations, rewards, terminated, truncated, info = self._vector.step(np.asarray(action)[None])
        observation, score = info.get("final_obs", observations)[0], info.get("final_info", info)["score"][0]
        own = {"action_mask": info["action_mask"][0], "score": float(score)}
        return observation, float(rewards[0]), bool(terminated[0]), bool(truncated[0]), own

    def action_masks(self) -> Array:
        """Is true for each action that is legal. With a team, the seats' masks follow one another."""
        return self._vector.action_masks().reshape(-1)

    def render(self) -> Array | None:  # type: ignore[override]
        pictures = self._vector.render()
        return pictures[0] if pictures else None

    def close(self) -> None:
        self._vector.close()
