"""dashgym's network in PyTorch, read from a checkpoint and written as one. It needs torch and safetensors."""

import hashlib
import json
import os
from collections.abc import Sequence
from itertools import pairwise

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

FORMAT_VERSION = 1


class Network(nn.Module):
    """Sums a row for each active feature, runs dense layers, and gives the logits and the value."""

    def __init__(self, features: int, hidden: Sequence[int], actions: int) -> None:
        super().__init__()
        self.shape = {"features": features, "hidden": list(hidden), "actions": actions}
        self.rows = nn.EmbeddingBag(features, hidden[0], mode="sum")
        self.bias = nn.Parameter(torch.zeros(hidden[0]))
        self.dense = nn.ModuleList(nn.Linear(a, b) for a, b in pairwise(hidden))
        self.policy, self.value = nn.Linear(hidden[-1], actions), nn.Linear(hidden[-1], 1)
        nn.init.normal_(self.rows.weight, std=0.05)  # the first weights are drawn as dashgym draws its own
        for layer in self.modules():
            if isinstance(layer, nn.Linear):
                is_head = layer in (self.policy, self.value)
                nn.init.normal_(layer.weight, std=0.01 if is_head else (2 / layer.in_features) ** 0.5)
                nn.init.zeros_(layer.bias)

    def forward(self, features: Tensor) -> tuple[Tensor, Tensor]:
        """Takes a batch of observations in the features view."""
        x = self.body(features)
        return self.policy(x), self.value(x).squeeze(-1)

    def body(self, features: Tensor) -> Tensor:
        """Gives the last hidden layer."""
        # Leaving out the padding here is much faster than the embedding's own padding_idx.
        active = features < self.rows.num_embeddings
        counts = active.sum(1)
        x = torch.relu(self.rows(features[active].long(), counts.cumsum(0) - counts) + self.bias)
        for layer in self.dense:
            x = torch.relu(layer(x))
        return x

    def _tensors(self) -> dict[str, Tensor]:
        """Gives views of the weights, named and shaped as in a checkpoint, where a matrix has a row for each input."""
        tensors = {"hidden.0.weight": self.rows.weight.data, "hidden.0.bias": self.bias.data}
        layers = {f"hidden.{i + 1}": layer for i, layer in enumerate(self.dense)}
        for name, layer in (layers | {"policy": self.policy, "value": self.value}).items():
            assert isinstance(layer, nn.Linear)
            tensors |= {f"{name}.weight": layer.weight.data.T, f"{name}.bias": layer.bias.data}
        return tensors

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Network":
        """Opens a checkpoint file, and refuses one that is damaged."""
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            saved = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (it is no dict)
        if "dashgym" not in metadata or metadata.get("sha256") != _checksum(metadata["dashgym"], saved):
            raise ValueError(f"{path} is not a dashgym checkpoint, or is damaged")
        info = json.loads(metadata["dashgym"])
        if info["format_version"] > FORMAT_VERSION:
            raise ValueError(f"{path} has format version {info['format_version']}: upgrade this package")
        network = cls(**info["network"])
        for name, tensor in network._tensors().items():
            tensor.copy_(saved[name])
        return network

    def save(self, path: str | os.PathLike[str], game: str, feature_version: int, steps: int = 0) -> None:
        """Writes a checkpoint for eval and export. The game and the version are those of the environment."""
        tensors = {name: tensor.float().cpu().contiguous() for name, tensor in self._tensors().items()}
        about = {"format_version": FORMAT_VERSION, "game": game, "feature_version": feature_version}
        info = json.dumps(about | {"network": self.shape, "steps": steps})
        save_file(tensors, path, {"dashgym": info, "sha256": _checksum(info, tensors)})


def _checksum(info: str, tensors: dict[str, Tensor]) -> str:
    digest = hashlib.sha256(info.encode())
    for name in sorted(tensors):
        digest.update(name.encode() + tensors[name].numpy().tobytes())
    return digest.hexdigest()
