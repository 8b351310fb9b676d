import gc
import glob
import os
import signal
import subprocess
import sys
import time

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import dashgym


def left_behind():
    return set(glob.glob("/dev/shm/dashgym-*"))


@pytest.mark.parametrize("name", ["JSDash", "Lifter", "Shelesnake", "Poker", "LTG"])
@pytest.mark.parametrize("view", ["features", "multi_hot"])
def test_every_game_passes_the_checker(name, view):
    with gymnasium.make(f"dashgym/{name}-v0", view=view, render_mode="rgb_array") as env:
        check_env(env.unwrapped)
        env.reset(seed=1)
        assert len(np.unique(env.render())) > 1


@pytest.mark.parametrize(("name", "shape"), [("JSDash", (22, 40)), ("Lifter", (20, 30))])
def test_the_cave_games_have_a_grid(name, shape):
    with gymnasium.make(f"dashgym/{name}-v0", view="grid") as env:
        check_env(env.unwrapped)
        assert env.reset()[0].shape == shape


@pytest.mark.parametrize("view", ["features", "grid"])
def test_a_vector_keeps_each_last_observation(view):
    keywords = {"view": view, "settings": {"frames": 6}}
    vector = gymnasium.make_vec("dashgym/JSDash-v0", 3, **keywords)
    assert isinstance(vector.unwrapped, dashgym.VectorEnv)
    vector.reset(options={"levels": [4, 5, 6]})
    with gymnasium.make("dashgym/JSDash-v0", **keywords) as single:
        single.reset(options={"level": 5})
        ended = False
        while not ended:
            observations, rewards, terminated, truncated, info = vector.step(np.full(3, 0))
            last, reward, ended, _, own = single.step(0)
            assert rewards[1] == reward and terminated[1] == ended and not truncated.any()
    assert (info["final_obs"][1] == last).all() and (observations[1] != last).any()
    assert info["final_info"]["score"][1] == own["score"]
    vector.close()


def test_a_cut_is_a_truncation_and_a_team_acts_together():
    with gymnasium.make("dashgym/Shelesnake-v0", against="claim", settings={"cut": 200}) as env:
        env.reset(seed=3)
        steps = [env.step([0, 0, 0]) for _ in range(200)]
    assert steps[-1][2:4] == (False, True)
    assert sum(step[1] for step in steps) == steps[-1][4]["score"] > 0


def test_the_named_opponent_plays_the_other_seats():
    with gymnasium.make("dashgym/Poker-v0", against="folder") as env:
        env.reset(seed=0)
        ended = False
        while not ended:
            _, _, ended, _, info = env.step(6)
    assert info["score"] == 5


@pytest.mark.parametrize(
    ("keywords", "message"),
    [({"settings": {"seets": 3}}, "seats"), ({"against": "tite"}, "tight"), ({"view": "grid"}, "no grid")],
)
def test_bad_keywords_are_explained(keywords, message):
    with pytest.raises(dashgym.ProgramError, match=message):
        gymnasium.make("dashgym/Poker-v0", **keywords)


def test_a_bad_action_is_refused_and_the_game_goes_on():
    with gymnasium.make("dashgym/Lifter-v0") as env:
        env.reset()
        for action in (7, -1, 1.5):
            with pytest.raises(ValueError, match="want"):
                env.unwrapped.step(action)
        assert env.step(4)[4]["score"] == -1


def test_a_missing_program_is_explained(monkeypatch):
    monkeypatch.setenv("DASHGYM", "no-such-program")
    with pytest.raises(dashgym.ProgramError, match="go build"):
        gymnasium.make("dashgym/JSDash-v0")


@pytest.mark.parametrize(("blow", "message"), [(signal.SIGKILL, "has ended"), (signal.SIGSTOP, "did not answer")])
def test_a_dead_or_stuck_program_raises(blow, message):
    before = left_behind()
    vector = dashgym.VectorEnv("jsdash", 2, timeout=3)
    vector.reset()
    process = vector._program._process
    process.send_signal(blow)
    time.sleep(0.1)
    with pytest.raises(dashgym.ProgramError, match=message):
        vector.step([0, 0])
    assert process.poll() is not None and left_behind() == before


def test_the_program_ends_with_its_environment_or_with_python():
    process = dashgym.VectorEnv("lifter")._program._process
    gc.collect()
    assert process.poll() == 0
    code = "import dashgym, os; v = dashgym.VectorEnv('lifter'); print(v._program._process.pid, flush=True); os.abort()"
    pid = int(subprocess.run([sys.executable, "-c", code], stdout=subprocess.PIPE, check=False).stdout)
    for _ in range(100):
        if not os.path.exists(f"/proc/{pid}/exe"):
            return
        time.sleep(0.1)
    pytest.fail("the program outlived Python")
