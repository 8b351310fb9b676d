"""Spaces of several actions whose `sample` also takes info["action_mask"] as it comes: an array, actions last."""

from typing import Any

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray


def _choose(space: spaces.Space[Any], mask: NDArray[Any], count: int) -> NDArray[np.int64]:
    want = (*(space.shape or ()), count)
    if mask.size != np.prod(want):
        raise ValueError(f"the mask has the shape {mask.shape}: want {want}")
    chosen: NDArray[np.int64] = np.where(mask.reshape(want), space.np_random.random(want), -1).argmax(-1)
    return chosen


class ActionList(spaces.MultiDiscrete):
    """An action for each game, or for each seat of a side."""

    def sample(self, mask: Any = None, probability: Any = None) -> NDArray[Any]:
        if isinstance(mask, np.ndarray) and probability is None:
            return _choose(self, mask, int(self.nvec.max()))
        return super().sample(mask, probability)


class ActionTable(spaces.Box):
    """An action for each seat of each game. It is a Box because that is how Gymnasium batches a MultiDiscrete."""

    def sample(self, mask: Any = None, probability: Any = None) -> NDArray[Any]:
        if isinstance(mask, np.ndarray) and probability is None:
            return _choose(self, mask, int(self.high.max()) + 1)
        return super().sample(mask, probability)


def action_space(actions: int, shape: tuple[int, ...]) -> spaces.Space[Any]:
    if len(shape) == 2:
        return ActionTable(0, actions - 1, shape, np.int64)
    return ActionList([actions] * shape[0]) if shape else spaces.Discrete(actions)
