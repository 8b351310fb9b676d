"""dashgym's network in PyTorch, read from a checkpoint and written as one. It needs torch and safetensors."""

import hashlib
import json
import operator
import os
from collections.abc import Mapping, Sequence
from typing import Any, SupportsIndex

import torch
from safetensors import safe_open
from safetensors.torch import save_file
from torch import Tensor, nn

FORMAT_VERSION = 1  # of a checkpoint whose network sees features alone and has no memory
_SHAPES_VERSION = 2  # of any other
_CLIP = 10  # the limit of a normalised input


class _Normaliser(nn.Module):
    """Shifts and scales the last axis. A new one only clips; set `mean` and `scale` to suit your inputs."""

    mean: Tensor
    scale: Tensor
    statistics: Tensor  # what dashgym's trainer needs to go on updating those two

    def __init__(self, inputs: int) -> None:
        super().__init__()
        self.register_buffer("mean", torch.zeros(inputs))
        self.register_buffer("scale", torch.ones(inputs))
        self.register_buffer("statistics", torch.zeros(inputs, 5))

    def forward(self, x: Tensor) -> Tensor:
        return ((x.to(self.mean.dtype) - self.mean) * self.scale).clamp(-_CLIP, _CLIP)

    def tensors(self, name: str) -> dict[str, Tensor]:
        return {f"{name}.{key}": buffer for key, buffer in self.named_buffers()}


class _Values(nn.Module):
    """Gives the real values' part of the first hidden layer."""

    def __init__(self, values: int, outputs: int) -> None:
        super().__init__()
        self.normaliser, self.linear = _Normaliser(values), nn.Linear(values, outputs, bias=False)

    def forward(self, values: Tensor) -> Tensor:
        return nn.functional.linear(self.normaliser(values), self.linear.weight)

    def tensors(self) -> dict[str, Tensor]:
        return self.normaliser.tensors("values") | {"values.weight": self.linear.weight.data.T}


class _Grid(nn.Module):
    """Gives the grid's part of the first hidden layer."""

    def __init__(self, shape: Mapping[str, Any], outputs: int) -> None:
        super().__init__()
        self.codes = shape.get("codes", 0)
        self.normaliser = None if self.codes else _Normaliser(shape["channels"])
        height, width, depth = shape["height"], shape["width"], self.codes or shape["channels"]
        self.convolutions, self.pools = nn.ModuleList(), []
        for c in shape.get("convolutions", []):
            stride, pool = c["stride"], max(1, c.get("pool", 1))
            self.convolutions.append(nn.Conv2d(depth, c["filters"], (c["height"], c["width"]), stride))
            self.pools.append(pool)
            height = (height - c["height"]) // stride // pool + 1
            width = (width - c["width"]) // stride // pool + 1
            depth = c["filters"]
        self.linear = nn.Linear(height * width * depth, outputs, bias=False)

    def forward(self, grid: Tensor) -> Tensor:
        if self.normaliser is None:
            x = nn.functional.one_hot(grid.long(), self.codes).to(self.linear.weight.dtype)
        else:
            x = self.normaliser(grid)
        x = x.permute(0, 3, 1, 2)  # PyTorch has the channels first, and dashgym has them last
        for convolution, pool in zip(self.convolutions, self.pools, strict=True):
            x = torch.relu(convolution(x))
            if pool > 1:
                x = nn.functional.max_pool2d(x, pool, ceil_mode=True)
        return nn.functional.linear(x.permute(0, 2, 3, 1).flatten(1), self.linear.weight)

    def tensors(self) -> dict[str, Tensor]:
        tensors = {"grid.weight": self.linear.weight.data.T}
        for i, layer in enumerate(self.convolutions):
            assert isinstance(layer, nn.Conv2d) and layer.bias is not None
            tensors |= {f"conv.{i}.weight": layer.weight.data.permute(2, 3, 1, 0), f"conv.{i}.bias": layer.bias.data}
        return tensors if self.normaliser is None else tensors | self.normaliser.tensors("grid")


class Network(nn.Module):
    """Reads features, real values and a grid, runs dense layers, and gives the logits and the value.

    The arguments are the fields of `network` in a checkpoint's description. An input of size 0 is not used.
    """

    def __init__(
        self,
        features: int,
        hidden: Sequence[int],
        actions: int,
        values: int = 0,
        grid: Mapping[str, Any] | None = None,
        memory: int = 0,
    ) -> None:
        super().__init__()
        if not (features or values or grid):
            raise ValueError("a network needs features, values or a grid")
        others = {"values": values, "grid": grid and dict(grid), "memory": memory}
        self.shape = {"features": features, "hidden": list(hidden), "actions": actions}
        self.shape |= {key: size for key, size in others.items() if size}
        self._memory_after = max(0, len(hidden) - 2)  # the hidden layer that the MinGRU follows
        widths = [width + memory * (i == self._memory_after) for i, width in enumerate(hidden)]

        self.rows = nn.EmbeddingBag(features, hidden[0], mode="sum")
        self.values = _Values(values, hidden[0]) if values else None
        self.grid = _Grid(grid, hidden[0]) if grid else None
        self.bias = nn.Parameter(torch.zeros(hidden[0]))
        self.dense = nn.ModuleList(nn.Linear(a, b) for a, b in zip(widths, hidden[1:], strict=False))
        self.memory = nn.Linear(hidden[self._memory_after], 2 * memory) if memory else None
        self.policy, self.value = nn.Linear(widths[-1], actions), nn.Linear(widths[-1], 1)
        nn.init.normal_(self.rows.weight, std=0.05)
        for layer in self.modules():
            if isinstance(layer, nn.Linear | nn.Conv2d):
                is_head = layer in (self.policy, self.value)
                nn.init.normal_(layer.weight, std=0.01 if is_head else (2 / layer.weight[0].numel()) ** 0.5)
                if layer.bias is not None:
                    nn.init.zeros_(layer.bias)

    def forward(
        self,
        features: Tensor | None = None,
        values: Tensor | None = None,
        grid: Tensor | None = None,
        memory: Tensor | None = None,
    ) -> tuple[Tensor, ...]:
        """Takes a batch of each input that the network uses, in the shapes that its ONNX export takes.

        A network with memory gives the next memory as a third result. No memory stands for an episode's start.
        """
        x, memory = self._run(features, values, grid, memory)
        heads = self.policy(x), self.value(x).squeeze(-1)
        return heads if memory is None else (*heads, memory)

    def body(
        self,
        features: Tensor | None = None,
        values: Tensor | None = None,
        grid: Tensor | None = None,
        memory: Tensor | None = None,
    ) -> Tensor:
        """Gives what the heads read: the last hidden layer."""
        return self._run(features, values, grid, memory)[0]

    def _run(
        self, features: Tensor | None, values: Tensor | None, grid: Tensor | None, memory: Tensor | None
    ) -> tuple[Tensor, Tensor | None]:
        x: Tensor = self.bias
        if self.rows.num_embeddings:
            features = _given(features, "features")
            # Leaving out the padding here is much faster than the embedding's own padding_idx.
            active = features < self.rows.num_embeddings
            counts = active.sum(1)
            x = x + self.rows(features[active].long(), counts.cumsum(0) - counts)
        if self.values is not None:
            x = x + self.values(_given(values, "values"))
        if self.grid is not None:
            x = x + self.grid(_given(grid, "grid"))
        next_memory = None
        for i in range(len(self.dense) + 1):
            x = torch.relu(self.dense[i - 1](x) if i else x)
            if self.memory is not None and i == self._memory_after:
                gate, candidate = self.memory(x).chunk(2, 1)
                memory = torch.zeros_like(candidate) if memory is None else memory
                next_memory = memory + torch.sigmoid(gate) * (candidate - memory)
                x = torch.cat([x, next_memory], 1)
        return x, next_memory

    def _tensors(self) -> dict[str, Tensor]:
        """Gives views of the weights, named and shaped as in a checkpoint, where a matrix has a row for each input."""
        tensors = {"hidden.0.bias": self.bias.data}
        if self.rows.num_embeddings:
            tensors["hidden.0.weight"] = self.rows.weight.data
        for encoder in (self.values, self.grid):
            tensors |= {} if encoder is None else encoder.tensors()
        layers = {f"hidden.{i + 1}": layer for i, layer in enumerate(self.dense)}
        for name, layer in (layers | {"memory": self.memory, "policy": self.policy, "value": self.value}).items():
            if isinstance(layer, nn.Linear):
                tensors |= {f"{name}.weight": layer.weight.data.T, f"{name}.bias": layer.bias.data}
        return tensors

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Network":
        """Opens a checkpoint file, or a run directory's best one, and refuses one that is damaged."""
        if os.path.isdir(path):
            best = os.path.join(path, "best.safetensors")
            path = best if os.path.exists(best) else os.path.join(path, "latest.safetensors")
        with safe_open(path, "pt") as file:
            metadata = file.metadata() or {}
            saved = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118 (it is no dict)
        if "dashgym" not in metadata or metadata.get("sha256") != _checksum(metadata["dashgym"], saved):
            raise ValueError(f"{path} is not a dashgym checkpoint, or is damaged")
        info = json.loads(metadata["dashgym"])
        if info["format_version"] > _SHAPES_VERSION:
            raise ValueError(f"{path} has format version {info['format_version']}: upgrade this package")
        if name := info["network"].get("name"):
            raise ValueError(f"{path} holds the network {name!r}, which is Go code: only the built-in one opens here")
        network = cls(**info["network"])
        for name, tensor in network._tensors().items():
            tensor.copy_(saved[name])
        return network

    def save(
        self, path: str | os.PathLike[str], game: str, feature_version: SupportsIndex, steps: SupportsIndex | float = 0
    ) -> None:
        """Writes a checkpoint for eval and export. The game and the version are those of the environment."""
        tensors = {name: tensor.float().cpu().contiguous() for name, tensor in self._tensors().items()}
        is_plain = self.values is None and self.grid is None and self.memory is None
        about = {
            "format_version": FORMAT_VERSION if is_plain else _SHAPES_VERSION,
            "game": game,
            "feature_version": feature_version,
            "network": self.shape,
            "steps": int(steps),
        }
        info = json.dumps(about, default=operator.index)  # NumPy's and PyTorch's integers too
        save_file(tensors, path, {"dashgym": info, "sha256": _checksum(info, tensors)})


def _given(batch: Tensor | None, name: str) -> Tensor:
    if batch is None:
        raise TypeError(f"this network needs the input {name!r}: pass it as {name}=...")
    return batch


def _checksum(info: str, tensors: dict[str, Tensor]) -> str:
    digest = hashlib.sha256(info.encode())
    for name in sorted(tensors):
        digest.update(name.encode() + tensors[name].numpy().tobytes())
    return digest.hexdigest()
