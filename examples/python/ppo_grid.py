"""PPO on JSDash from the cells around the player and the status line. Run: python ppo_grid.py [STEPS]"""

# mypy: allow-untyped-calls
import sys
from collections import deque
from typing import Any

import gymnasium
import numpy as np
import torch
from torch import Tensor, nn
from torch.distributions import Categorical

import dashgym

GAMES, HORIZON, BATCH = 128, 32, 512
GAMMA, LAMBDA, CLIP, ENTROPY = 0.99, 0.9, 0.2, 0.01


class Agent(nn.Module):
    def __init__(self, codes: int, side: int, values: int, actions: int) -> None:
        super().__init__()
        self.one_hot = torch.eye(codes)
        self.convolution = nn.Sequential(nn.Conv2d(codes, 16, 3), nn.ReLU(), nn.Flatten())
        self.trunk = nn.Sequential(nn.Linear(16 * (side - 2) ** 2 + values, 128), nn.ReLU())
        self.policy, self.value = nn.Linear(128, actions), nn.Linear(128, 1)
        nn.init.zeros_(self.policy.weight)

    def forward(self, window: Tensor, values: Tensor, mask: Tensor) -> tuple[Categorical, Tensor]:
        seen = self.convolution(self.one_hot[window.long()].permute(0, 3, 1, 2))
        x = self.trunk(torch.cat([seen, values.asinh() / 8], 1))  # the values come in their own units
        return Categorical(logits=self.policy(x).masked_fill(mask == 0, -1e9)), self.value(x).squeeze(1)


def inputs(observations: dict[str, Any], info: dict[str, Any]) -> list[Tensor]:
    return [torch.as_tensor(a) for a in (observations["window"], observations["scalars"], info["action_mask"])]


def train(steps: int) -> list[float]:
    """Returns the mean score of the latest episodes after each update."""
    torch.manual_seed(1)
    side = 7
    settings = {"window": side, "patience": 50, "reward": "score"}
    games = dashgym.VectorEnv("jsdash", GAMES, view=["window", "values"], settings=settings)
    assert isinstance(games.single_action_space, gymnasium.spaces.Discrete)
    agent = Agent(games.codes, side, len(games.value_names), int(games.single_action_space.n))
    optimiser = torch.optim.Adam(agent.parameters(), 0.002)
    seen, scores, curve = inputs(*games.reset(seed=1)), deque([0.0], 200), []

    for update in range(1, steps // (GAMES * HORIZON) + 1):
        rollout = []
        with torch.no_grad():
            for _ in range(HORIZON):
                policy, value = agent(*seen)
                action = policy.sample()
                observations, reward, terminated, truncated, info = games.step(action.numpy())
                for game in np.flatnonzero(truncated):  # an episode that is cut short keeps its last state's value
                    last = inputs(info["final_obs"][game], {"action_mask": info["final_info"]["action_mask"][game]})
                    reward[game] += GAMMA * agent(*(part[None] for part in last))[1].item()
                if (ended := terminated | truncated).any():
                    scores.extend(info["final_info"]["score"][ended])
                outcome = torch.tensor(reward, dtype=torch.float32), torch.tensor(~ended)
                rollout.append((*seen, action, policy.log_prob(action), value, *outcome))
                seen = inputs(observations, info)

            *states, actions, logprobs, values, rewards, goes_on = map(torch.stack, zip(*rollout, strict=True))
            advantages, advantage, after = torch.zeros_like(rewards), torch.zeros(GAMES), agent(*seen)[1]
            for t in reversed(range(HORIZON)):
                advantage = rewards[t] + GAMMA * goes_on[t] * (after + LAMBDA * advantage) - values[t]
                advantages[t], after = advantage, values[t]

        samples = [part.flatten(0, 1) for part in (*states, actions, logprobs, advantages, advantages + values)]
        for batch in torch.randperm(GAMES * HORIZON).split(BATCH):
            *state, action, logprob, advantage, target = (part[batch] for part in samples)
            policy, value = agent(*state)
            ratio = (policy.log_prob(action) - logprob).exp()
            advantage = (advantage - advantage.mean()) / (advantage.std() + 1e-8)
            gain = torch.min(ratio * advantage, ratio.clamp(1 - CLIP, 1 + CLIP) * advantage)
            loss = (0.25 * (value - target) ** 2 - gain - ENTROPY * policy.entropy()).mean()
            optimiser.zero_grad()
            loss.backward()
            nn.utils.clip_grad_norm_(agent.parameters(), 0.5)
            optimiser.step()
        curve.append(float(np.mean(scores)))
        print(f"{update * GAMES * HORIZON:>9,} steps: score {curve[-1]:.1f}")
    games.close()
    return curve


if __name__ == "__main__":
    train(int(float(sys.argv[1])) if len(sys.argv) > 1 else 2_000_000)
