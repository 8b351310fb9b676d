"""One network plays every seat at poker, and learns by policy gradients. Run: python poker_self_play.py [ROUNDS]

It writes self-play.safetensors. Score that with: dashgym eval poker --agent self-play.safetensors --against random
"""

# mypy: allow-untyped-calls
import sys

import numpy as np
import torch
from torch.distributions import Categorical

import dashgym
from dashgym.network import Network

TABLES, STEPS, GAMMA, ENTROPY = 128, 64, 0.9, 0.05


def train(rounds: int, out: str = "self-play.safetensors") -> None:
    torch.manual_seed(1)
    tables = dashgym.parallel_vec("poker", TABLES)
    network = Network(tables.features, [64, 32], len(tables.action_names))
    optimiser = torch.optim.Adam(network.parameters(), 0.005)
    features, info = tables.reset(seed=1)

    for number in range(1, rounds + 1):
        decisions, outcomes = [], []
        for _ in range(STEPS):
            acting = info["acting"]  # a row for each table, and a column for each seat
            seen, illegal = torch.as_tensor(features[acting]), torch.as_tensor(info["action_mask"][acting] == 0)
            with torch.no_grad():
                chosen = Categorical(logits=network(seen)[0].masked_fill(illegal, -1e9)).sample()
            actions = np.zeros(acting.shape, int)
            actions[acting] = chosen.numpy()
            features, rewards, terminated, truncated, info = tables.step(actions)
            decisions.append((seen, illegal, chosen))
            outcomes.append((acting, rewards, terminated | truncated))

        # A seat is also paid while others act, so its return is discounted only at its own decisions.
        returns, to_come = [], np.zeros(acting.shape)
        with torch.no_grad():
            to_come[info["acting"]] = GAMMA * network(torch.as_tensor(features[info["acting"]]))[1].numpy()
        for acting, rewards, ended in reversed(outcomes):
            to_come = rewards + to_come * ~ended[:, None]
            returns.append(torch.tensor(to_come[acting], dtype=torch.float32))
            to_come[acting] *= GAMMA
        samples = [*map(torch.cat, zip(*decisions, strict=True)), torch.cat(returns[::-1])]

        for batch in torch.randperm(len(samples[0])).chunk(4):
            seen, illegal, chosen, target = (part[batch] for part in samples)
            logits, values = network(seen)
            policy, advantages = Categorical(logits=logits.masked_fill(illegal, -1e9)), target - values
            gain = policy.log_prob(chosen) * (advantages / advantages.std()).detach() + ENTROPY * policy.entropy()
            optimiser.zero_grad()
            (advantages**2 - gain).mean().backward()
            optimiser.step()
        print(f"round {number}: entropy {policy.entropy().mean():.2f}")

    network.save(out, tables.game, tables.feature_version, rounds * TABLES * STEPS)
    tables.close()


if __name__ == "__main__":
    train(int(sys.argv[1]) if len(sys.argv) > 1 else 200)
