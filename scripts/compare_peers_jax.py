"""JAX's side of scripts/compare_peers.py, which runs it in an environment of its own.

Each job is one compiled loop on one thread, and prints a JSON object. Compiling is not timed.
"""

import argparse
import json
import os
import time
from collections.abc import Callable
from itertools import pairwise
from typing import Any

os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})  # XLA sizes its pools by this, when it is imported
os.environ["XLA_FLAGS"] = "--xla_cpu_multi_thread_eigen=false"

import jax  # noqa: E402
import jax.numpy as jnp  # noqa: E402
import numpy as np  # noqa: E402
import optax  # noqa: E402

Array = Any
Layers = list[tuple[Array, Array]]


def timed(work: Callable[..., Any], *arguments: Any) -> tuple[float, Any]:
    """Gives the CPU-seconds of one compiled call, and its result."""
    compiled = jax.jit(work).lower(*arguments).compile()
    start = time.process_time()
    result = jax.block_until_ready(compiled(*arguments))
    return time.process_time() - start, result


def new_layers(sizes: list[int], first_scale: float, seed: int) -> Layers:
    random = np.random.default_rng(seed)
    scales = [first_scale, *(np.sqrt(2 / size) for size in sizes[1:-2]), 0.01]
    return [
        (jnp.asarray(scale * random.normal(size=shape), jnp.float32), jnp.zeros(shape[1]))
        for scale, shape in zip(scales, pairwise(sizes), strict=True)
    ]


def after_first_product(layers: Layers, x: Array) -> Array:
    x = x + layers[0][1]
    for weight, bias in layers[1:]:
        x = jax.nn.relu(x) @ weight + bias
    return x


def cartpole_step(state: Array, push_right: Array) -> tuple[Array, Array]:
    """Steps Gymnasium's CartPole-v1. The state has a column for each game."""
    position, velocity, angle, spin = state
    sin, cos = jnp.sin(angle), jnp.cos(angle)
    thrust = (jnp.where(push_right, 10.0, -10.0) + 0.05 * spin**2 * sin) / 1.1
    turning = (9.8 * sin - cos * thrust) / (0.5 * (4 / 3 - 0.1 * cos**2 / 1.1))
    state = state + 0.02 * jnp.stack([velocity, thrust - 0.05 * turning * cos / 1.1, spin, turning])
    return state, (jnp.abs(state[0]) > 2.4) | (jnp.abs(state[2]) > 12 * np.pi / 180)


def cartpole(settings: dict[str, Any]) -> dict[str, float]:
    """Trains by PPO with dashgym's settings and network."""
    envs, horizon, batch = settings["envs"], settings["horizon"], settings["batch"]
    gamma, clip, samples = settings["gamma"], settings["clip"], envs * horizon
    updates = settings["steps"] // samples
    rates = optax.linear_schedule(settings["learning_rate"], 0, updates * samples // batch)
    optimiser = optax.chain(optax.clip_by_global_norm(settings["max_grad_norm"]), optax.adam(rates, eps=1e-7))
    units = jnp.asarray([1.0, 2.0, 15.0, 2.0])  # in place of dashgym's running statistics, at no cost

    def forward(layers: Layers, seen: Array) -> Array:
        return after_first_product(layers, seen @ layers[0][0])

    def rollout(layers: Layers, games: Any, key: Array) -> tuple[Any, Any]:
        def step(games: Any, chance: Array) -> tuple[Any, Any]:
            state, age = games
            seen = state.T * units
            out = forward(layers, seen)
            right = jax.nn.sigmoid(out[:, 1] - out[:, 0])
            action = chance[4] < right
            state, fell = cartpole_step(state, action)
            done = fell | (age >= 499)
            games = jnp.where(done, 0.1 * chance[:4] - 0.05, state), jnp.where(done, 0, age + 1)
            return games, (seen, action, jnp.where(action, right, 1 - right), out[:, 2], fell, done, done * (age + 1))

        games, (seen, action, prob, value, fell, done, score) = jax.lax.scan(
            step, games, jax.random.uniform(key, (horizon, 5, envs))
        )

        def back(later: Any, now: Any) -> tuple[Any, Array]:
            (advantage, next_value), (value, fell, done) = later, now
            # A reward of 1 - gamma keeps the values near 1, as dashgym's normalising does.
            surprise = 1 - gamma + gamma * jnp.where(fell, 0, jnp.where(done, value, next_value)) - value
            advantage = surprise + gamma * settings["lambda"] * ~done * advantage
            return (advantage, value), advantage

        last = jnp.zeros(envs), forward(layers, games[0].T * units)[:, 2]
        _, advantage = jax.lax.scan(back, last, (value, fell, done), reverse=True)
        rest = jnp.stack(
            [action, prob, (advantage - advantage.mean()) / (advantage.std() + 1e-8), advantage + value], -1
        )
        return games, (jnp.concatenate([seen, rest], -1).reshape(samples, 8), (score.sum(), done.sum()))

    def loss(layers: Layers, rows: Array, entropy_weight: Array) -> Array:
        out = forward(layers, rows[:, :4])
        action, old_prob, advantage, target = rows[:, 4:].T
        log_probs = jax.nn.log_softmax(out[:, :2])
        probs = jnp.exp(log_probs)
        ratio = jnp.where(action > 0, probs[:, 1], probs[:, 0]) / old_prob
        policy = -jnp.minimum(ratio * advantage, jnp.clip(ratio, 1 - clip, 1 + clip) * advantage)
        value = settings["value_weight"] * (out[:, 2] - target) ** 2 / 2
        return (policy + value + entropy_weight * (probs * log_probs).sum(1)).mean()

    def update(carried: Any, now: Any) -> tuple[Any, Any]:
        (learner, games), (key, entropy_weight) = carried, now
        play_key, order_key = jax.random.split(key)
        games, (rows, scores) = rollout(learner[0], games, play_key)

        def descend(learner: Any, rows: Array) -> tuple[Any, None]:
            change, state = optimiser.update(jax.grad(loss)(learner[0], rows, entropy_weight), learner[1])
            return (optax.apply_updates(learner[0], change), state), None

        # jax.random.permutation sorts, which is slow. An odd stride visits a power of two of samples once each.
        stride, offset = jax.random.randint(order_key, (2,), 0, samples)
        order = (jnp.arange(samples) * (stride | 1) + offset) % samples
        learner, _ = jax.lax.scan(descend, learner, rows[order].reshape(-1, batch, 8))
        return (learner, games), scores

    def train(layers: Layers, key: Array) -> Array:
        games = jax.random.uniform(key, (4, envs), minval=-0.05, maxval=0.05), jnp.zeros(envs, jnp.int32)
        schedule = jax.random.split(key, updates), jnp.linspace(settings["entropy"], settings["final_entropy"], updates)
        _, (scores, episodes) = jax.lax.scan(update, ((layers, optimiser.init(layers)), games), schedule)
        return scores[-50:].sum() / episodes[-50:].sum()

    layers = new_layers([4, *settings["hidden"], 3], np.sqrt(2 / 4), settings["seed"])
    seconds, score = timed(train, layers, jax.random.key(settings["seed"]))
    return {"rate": updates * samples / seconds, "score": float(score)}


def network(settings: dict[str, Any]) -> dict[str, float]:
    """Times forward, backward, clipping and Adam, with the better of two first layers."""
    lists, features, steps = settings["observations"], settings["features"], 50
    counts = np.array([len(active) for active in lists])
    present = np.arange(counts.max()) < counts[:, None]
    flat, padded = np.concatenate(lists), np.zeros(present.shape, np.int32)
    padded[present] = flat
    owners = np.repeat(np.arange(len(lists)), counts)
    forms: list[tuple[Callable[..., Array], tuple[Array, Array]]] = [
        (lambda table, rows, used: (table[rows] * used[..., None]).sum(1), (padded, present)),
        (
            lambda table, rows, of: jax.ops.segment_sum(table[rows], of, len(lists), indices_are_sorted=True),
            (flat, owners),
        ),
    ]
    optimiser = optax.chain(optax.clip_by_global_norm(1), optax.adam(1e-7))

    def rate(first_layer: Callable[..., Array], inputs: tuple[Array, Array]) -> float:
        def train(layers: Layers, inputs: tuple[Array, Array]) -> Any:
            def loss(layers: Layers) -> Array:
                return jnp.square(after_first_product(layers, first_layer(layers[0][0], *inputs))).sum()

            def descend(_: Array, learner: Any) -> Any:
                change, state = optimiser.update(jax.grad(loss)(learner[0]), learner[1])
                return optax.apply_updates(learner[0], change), state

            return jax.lax.fori_loop(0, steps, descend, (layers, optimiser.init(layers)))

        layers = new_layers([features, *settings["hidden"], settings["actions"] + 1], 0.05, 1)
        return steps * len(lists) / timed(train, layers, inputs)[0]

    return {"rate": max(rate(*form) for form in forms)}


def main() -> None:
    jobs = {"cartpole": cartpole, "network": network}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", choices=jobs)
    parser.add_argument("settings", type=argparse.FileType(), help="a JSON file, or - for standard input")
    arguments = parser.parse_args()
    print(json.dumps({**jobs[arguments.job](json.load(arguments.settings)), "version": jax.__version__}))


if __name__ == "__main__":
    main()
