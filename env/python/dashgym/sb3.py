"""Stable-Baselines3 on dashgym's native vector and network."""

import time
from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from gymnasium import spaces
from gymnasium.vector import AutoresetMode
from stable_baselines3.common import vec_env
from stable_baselines3.common.distributions import Distribution
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn
from torch import Tensor

from dashgym._games import check_options
from dashgym._views import channels
from dashgym.envs import Array, VectorEnv
from dashgym.network import Network

_MISREAD = (
    "sb3.Policy needs an sb3.VecEnv in the features view, with no wrapper that changes its observations; "
    'for anything else use view="multi_hot" and "MlpPolicy"'
)


class VecEnv(vec_env.VecEnv):
    """A VectorEnv as Stable-Baselines3 wants it.

    In the features view an observation ends with the action mask, for Policy. A grid of codes becomes a picture with a
    channel for each code, for "CnnPolicy". Other views stay as they are.
    """

    def __init__(self, vector: VectorEnv) -> None:
        if not isinstance(vector, VectorEnv) or vector._seating or vector.autoreset_mode != AutoresetMode.SAME_STEP:
            raise ValueError("want a dashgym.VectorEnv with same-step resets, which are the default, and no wrappers")
        space, actions = vector.single_observation_space, vector.single_action_space
        view = next(iter(vector._games.views)) if isinstance(space, spaces.Box) else None
        self._masked = view == "features"
        self._picture = None
        if self._masked:
            if not isinstance(actions, spaces.Discrete):
                raise ValueError('the features view needs a game with one seat a side: use view="multi_hot"')
            assert space.shape
            space = spaces.Box(0, vector.features, (space.shape[0] + int(actions.n),), np.int32)
        elif view in ("grid", "window") and vector.codes and space.shape and len(space.shape) == 2:
            self._picture = channels(space.shape, vector.codes)
            space = self._picture.space
        self.vector, self._actions = vector, np.zeros(0)
        self._returns, self._lengths = np.zeros(vector.num_envs), np.zeros(vector.num_envs, int)
        self._start = time.time()
        super().__init__(vector.num_envs, space, actions)

    def reset(self) -> Any:
        """Obeys set_options, which may give each game a "level"."""
        levels = [check_options(options, "level").get("level") for options in self._options]
        observations, info = self.vector.reset(seed=self._seeds[0], options={"levels": levels})
        self._reset_seeds()
        self._reset_options()
        self._returns[:], self._lengths[:] = 0, 0
        self.reset_infos = [
            {"action_mask": mask, "score": score}
            for mask, score in zip(info["action_mask"], info["score"], strict=True)
        ]
        return self._adapt(observations, info["action_mask"])

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        observations, rewards, terminated, truncated, info = self.vector.step(self._actions)
        self._returns += rewards
        self._lengths += 1
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for game in np.flatnonzero(terminated | truncated):
            episode = {"r": float(self._returns[game]), "l": int(self._lengths[game]), "t": time.time() - self._start}
            infos[game] = {
                "terminal_observation": self._adapt(info["final_obs"][game], info["final_info"]["action_mask"][game]),
                "TimeLimit.truncated": truncated[game],
                "score": info["final_info"]["score"][game],
                "episode": episode,  # as Monitor writes it, for the log
            }
            self._returns[game], self._lengths[game] = 0, 0
        return self._adapt(observations, info["action_mask"]), rewards.astype(np.float32), terminated | truncated, infos

    def close(self) -> None:
        self.vector.close()

    def get_images(self) -> Sequence[Array | None]:
        return self.env_method("render")

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        single = attr_name in ("observation_space", "action_space")
        return [getattr(self if single else self.vector, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise NotImplementedError("the games are in another process, and have no attributes to set")

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **keywords: Any) -> list[Any]:
        games = self._get_indices(indices)
        if method_name == "action_masks":
            return list(self.vector.action_masks().reshape(self.num_envs, -1)[list(games)])
        if method_name == "render":
            shown = [0] if self.render_mode == "human" else games
            return [self.vector._games.render(game) for game in shown]
        raise NotImplementedError("the games are in another process, and have only the methods action_masks and render")

    def env_is_wrapped(self, wrapper_class: type[Any], indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]

    def _adapt(self, observations: Any, masks: Array) -> Any:
        if self._masked:
            return np.hstack([observations, masks])
        return self._picture.convert(observations) if self._picture else observations


class _Body(BaseFeaturesExtractor):
    """Gives the network's last hidden layer, followed by the mask."""

    def __init__(self, space: spaces.Box, hidden: Sequence[int], actions: int) -> None:
        super().__init__(space, hidden[-1] + actions)
        self._padding = int(space.high.max())
        self.network, self.actions = Network(self._padding, hidden, actions), actions
        self._checks = 16  # a wrapper does not show in the space, but it does in the first few batches

    def forward(self, observations: Tensor) -> Tensor:
        features, mask = observations[:, : -self.actions], observations[:, -self.actions :]
        if self._checks:
            self._check(features, mask)
            self._checks -= 1
        return torch.cat([self.network.body(features), mask], 1)

    def _check(self, features: Tensor, mask: Tensor) -> None:
        padding = features == self._padding
        stacked = (padding[:, :-1] & ~padding[:, 1:]).any() or ((features == 0).sum(1) > 2).all()
        if stacked or (features != features.round()).any() or ((mask != 0) & (mask != 1)).any():
            raise ValueError(_MISREAD)


class _Head(torch.nn.Module):
    def __init__(self, layer: torch.nn.Linear) -> None:
        super().__init__()
        self.layer = layer

    def forward(self, latent: Tensor) -> Tensor:
        result: Tensor = self.layer(latent[:, : self.layer.in_features])
        return result


class Policy(ActorCriticPolicy):
    """dashgym's network as a policy that keeps to the action mask. Its `network` can be saved as a checkpoint."""

    def __init__(
        self,
        observation_space: spaces.Box,
        action_space: spaces.Discrete,  # type: ignore[type-arg]
        lr_schedule: Schedule,
        hidden: Sequence[int] = (128, 64),
        **keywords: Any,
    ) -> None:
        if not (
            isinstance(observation_space, spaces.Box)
            and isinstance(action_space, spaces.Discrete)
            and observation_space.high.dtype.kind in "iu"
            and observation_space.high.max() > 1
            and len(observation_space.shape) == 1
            and observation_space.shape[0] > int(action_space.n)
        ):
            raise ValueError(_MISREAD)
        fixed = {"net_arch", "activation_fn", "ortho_init", "features_extractor_class", "features_extractor_kwargs"}
        if fixed & keywords.keys() or not keywords.get("share_features_extractor", True):
            raise ValueError("the network is dashgym's, so hidden is the only keyword that shapes it")
        if keywords.get("optimizer_class", torch.optim.Adam) is torch.optim.Adam:
            keywords["optimizer_kwargs"] = {"eps": 1e-7} | (keywords.get("optimizer_kwargs") or {"fused": True})
        body = {"hidden": hidden, "actions": int(action_space.n)}
        keywords |= {"features_extractor_class": _Body, "features_extractor_kwargs": body}
        super().__init__(observation_space, action_space, lr_schedule, net_arch=[], ortho_init=False, **keywords)

    @property
    def network(self) -> Network:
        assert isinstance(self.features_extractor, _Body)
        return self.features_extractor.network

    def _build(self, lr_schedule: Schedule) -> None:
        self._build_mlp_extractor()
        self.action_net, self.value_net = _Head(self.network.policy), _Head(self.network.value)  # type: ignore[assignment]
        self.optimizer = self.optimizer_class(self.parameters(), lr=lr_schedule(1), **self.optimizer_kwargs)  # type: ignore[call-arg]

    def _get_constructor_parameters(self) -> dict[str, Any]:
        kept = ("observation_space", "action_space", "lr_schedule", "optimizer_class", "optimizer_kwargs")
        inherited = super()._get_constructor_parameters()
        return {name: inherited[name] for name in kept} | {"hidden": self.features_extractor_kwargs["hidden"]}

    def _get_action_dist_from_latent(self, latent_pi: Tensor) -> Distribution:
        logits = self.action_net(latent_pi)
        return self.action_dist.proba_distribution(logits.masked_fill(latent_pi[:, -logits.shape[1] :] == 0, -1e9))
