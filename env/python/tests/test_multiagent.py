import copy

import numpy as np
import pytest
from gymnasium.utils.env_checker import data_equivalence

import dashgym

GAMES = [("poker", {"seats": 3}), ("shelesnake", {"players": 2}), ("ltg", {}), ("lifter", {})]


def choose(observation, mask):
    legal = np.flatnonzero(mask)
    return int(legal[int(observation.sum()) % len(legal)])


@pytest.mark.parametrize(("game", "settings"), GAMES)
def test_the_three_forms_play_the_same_game(game, settings):
    keywords = {"settings": settings, "max_episode_steps": 60}
    env, moves = dashgym.parallel_env(game, **keywords), []
    observations, infos = env.reset(seed=4)
    returns = dict.fromkeys(env.agents, 0.0)
    while env.agents:
        actions = {a: choose(observations[a], infos[a]["action_mask"]) for a in env.agents if infos[a]["acting"]}
        observations, rewards, terminations, truncations, infos = env.step(actions)
        returns = {agent: total + rewards[agent] for agent, total in returns.items()}
        moves += actions.items()
    assert {agent for agent, _ in moves} == set(env.possible_agents)
    assert all(terminations[agent] != truncations[agent] for agent in returns)

    turns, turn_moves, turn_returns = dashgym.aec_env(game, **keywords), [], dict.fromkeys(returns, 0.0)
    turns.reset(seed=4)
    for agent in turns.agent_iter():
        observation, reward, terminated, truncated, info = turns.last()
        turn_returns[agent] += reward
        if terminated or truncated:
            assert info["score"] == infos[agent]["score"]
            turns.step(None)
        else:
            turn_moves.append((agent, choose(observation, info["action_mask"])))
            turns.step(turn_moves[-1][1])
    assert turn_moves == moves and turn_returns == pytest.approx(returns)

    batch, batch_returns, ended = dashgym.parallel_vec(game, 2, **keywords), 0, False
    seen, info = batch.reset(seed=[3, 4])
    while not ended:
        assert (seen[~info["acting"]] == batch.features).all()
        actions = [list(map(choose, *table)) for table in zip(seen, info["action_mask"], strict=True)]
        seen, rewards, terminated, truncated, info = batch.step(actions)
        batch_returns, ended = batch_returns + rewards[1], terminated[1] or truncated[1]
    assert batch_returns.tolist() == pytest.approx(list(returns.values()))
    assert (info["final_obs"][1] == list(observations.values())).all()
    assert info["final_info"]["score"][1].tolist() == [own["score"] for own in infos.values()]


def test_a_table_can_be_copied_and_restored():
    env = dashgym.parallel_env("poker")
    env.reset(seed=1)
    calls = dict.fromkeys(env.agents, 1)
    env.step(calls)
    twin, state = copy.deepcopy(env), env.save_state()
    want = [env.step(calls) for _ in range(30)]
    env.restore_state(state)
    assert all(data_equivalence([player.step(calls) for _ in range(30)], want) for player in (env, twin))


def test_wrong_actions_are_refused():
    env = dashgym.parallel_env("poker")
    env.reset(seed=1)
    for actions, message in [({}, "has to act"), ({"me": 0}, "no agent"), (dict.fromkeys(env.agents, 99), "want 0 to")]:
        with pytest.raises(ValueError, match=message):
            env.step(actions)
    with pytest.raises(ValueError, match="every seat"):
        dashgym.parallel_env("poker", against="tight")


@pytest.mark.parametrize(("game", "settings"), GAMES)
def test_pettingzoos_own_tests_pass(game, settings):
    tests = pytest.importorskip("pettingzoo.test", reason="PettingZoo is not installed")
    keywords = {"settings": settings, "max_episode_steps": 100}
    tests.api_test(dashgym.aec_env(game, **keywords))
    tests.parallel_api_test(dashgym.parallel_env(game, **keywords))
    tests.seed_test(lambda: dashgym.aec_env(game, **keywords))
    tests.parallel_seed_test(lambda: dashgym.parallel_env(game, **keywords))
