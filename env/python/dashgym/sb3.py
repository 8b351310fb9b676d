"""Stable-Baselines3 on dashgym's native vector and network, for games with one seat a side."""

from collections.abc import Sequence
from typing import Any

import gymnasium
import numpy as np
import torch
from stable_baselines3.common import vec_env
from stable_baselines3.common.distributions import Distribution
from stable_baselines3.common.policies import ActorCriticPolicy
from stable_baselines3.common.torch_layers import BaseFeaturesExtractor
from stable_baselines3.common.type_aliases import Schedule
from stable_baselines3.common.vec_env.base_vec_env import VecEnvIndices, VecEnvStepReturn
from torch import Tensor

from dashgym.envs import Array, VectorEnv
from dashgym.network import Network


class VecEnv(vec_env.VecEnv):
    """A VectorEnv in the features view as Stable-Baselines3 wants it. An observation ends with the action mask."""

    def __init__(self, vector: VectorEnv) -> None:
        shape, actions = vector.single_observation_space.shape, vector.single_action_space
        if not isinstance(actions, gymnasium.spaces.Discrete) or vector.single_observation_space.dtype != np.int32:
            raise ValueError("want the features view of a game with one seat a side")
        assert shape
        self.vector, self._actions = vector, np.zeros(0)
        space = gymnasium.spaces.Box(0, vector.features, (shape[0] + int(actions.n),), np.int32)
        super().__init__(vector.num_envs, space, actions)

    def reset(self) -> Array:
        features, info = self.vector.reset(seed=self._seeds[0])
        self._reset_seeds()
        return np.hstack([features, info["action_mask"]])

    def step_async(self, actions: Array) -> None:
        self._actions = actions

    def step_wait(self) -> VecEnvStepReturn:
        features, rewards, terminated, truncated, info = self.vector.step(self._actions)
        infos: list[dict[str, Any]] = [{} for _ in range(self.num_envs)]
        for game in np.flatnonzero(terminated | truncated):
            infos[game] = {
                "terminal_observation": np.hstack([info["final_obs"][game], info["action_mask"][game]]),
                "TimeLimit.truncated": truncated[game],
                "score": info["final_info"]["score"][game],
            }
        return np.hstack([features, info["action_mask"]]), rewards.astype(np.float32), terminated | truncated, infos

    def close(self) -> None:
        self.vector.close()

    def get_attr(self, attr_name: str, indices: VecEnvIndices = None) -> list[Any]:
        return [getattr(self.vector, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: VecEnvIndices = None) -> None:
        raise NotImplementedError("the games are in another process")

    def env_method(self, method_name: str, *args: Any, indices: VecEnvIndices = None, **keywords: Any) -> list[Any]:
        raise NotImplementedError("the games are in another process")

    def env_is_wrapped(self, wrapper_class: type[Any], indices: VecEnvIndices = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


class _Body(BaseFeaturesExtractor):
    """Gives the network's last hidden layer, followed by the mask."""

    def __init__(self, space: gymnasium.spaces.Box, hidden: Sequence[int], actions: int) -> None:
        super().__init__(space, hidden[-1] + actions)
        self.network, self.actions = Network(int(space.high.max()), hidden, actions), actions

    def forward(self, observations: Tensor) -> Tensor:
        features, mask = observations[:, : -self.actions], observations[:, -self.actions :]
        return torch.cat([self.network.body(features), mask], 1)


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
        observation_space: gymnasium.spaces.Box,
        action_space: gymnasium.spaces.Discrete,  # type: ignore[type-arg]
        lr_schedule: Schedule,
        hidden: Sequence[int] = (128, 64),
        **keywords: Any,
    ) -> None:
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
        self.optimizer = torch.optim.Adam(self.parameters(), lr_schedule(1), eps=1e-7, fused=True)

    def _get_action_dist_from_latent(self, latent_pi: Tensor) -> Distribution:
        logits = self.action_net(latent_pi)
        return self.action_dist.proba_distribution(logits.masked_fill(latent_pi[:, -logits.shape[1] :] == 0, -1e9))
