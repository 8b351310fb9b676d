import glob
import math
import os
import signal
import time

import numpy as np
import pytest
from gymnasium.error import ResetNeeded

import dashgym


@pytest.mark.parametrize("exception", [TimeoutError, ValueError, KeyboardInterrupt])
@pytest.mark.parametrize("make", [lambda: dashgym.Env("jsdash"), lambda: dashgym.VectorEnv("jsdash", 3)])
def test_reset_works_after_an_exception_in_a_call(make, exception):
    env = make()
    want, _ = env.reset(seed=5)
    action, process = env.action_space.sample(), env._games.program._process

    def interrupt(*_):
        raise exception

    before = signal.signal(signal.SIGALRM, interrupt)
    process.send_signal(signal.SIGSTOP)
    os.waitpid(process.pid, os.WUNTRACED)
    with pytest.raises(exception):
        signal.setitimer(signal.ITIMER_REAL, 0.05)
        env.step(action)
    signal.signal(signal.SIGALRM, before)
    process.send_signal(signal.SIGCONT)
    with pytest.raises(ResetNeeded):
        env.step(action)
    for _ in range(3):
        env.reset(seed=6)
        assert (env.reset(seed=5)[0] == want).all()
    env.close()


def test_half_a_request_does_no_harm():
    with dashgym.Env("jsdash") as env:
        want, _ = env.reset(seed=5)
        program = env._games.program
        program._to.write(b'{"reset": {"0')
        program._awaited = True
        env.reset(seed=6)
        assert (env.reset(seed=5)[0] == want).all()


@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_forked_child_cannot_touch_its_parents_game():
    env = dashgym.Env("lifter")
    env.reset(seed=1)
    read, write = os.pipe()
    if (child := os.fork()) == 0:
        refusals = 0
        try:
            for call in (lambda: env.step(4), env.reset, env.save_state):
                try:
                    call()
                except dashgym.ProgramError as error:
                    refusals += "fork" in str(error)
            env.close()
            os.write(write, b"!")
            time.sleep(0.2)
        finally:
            os._exit(refusals)
    os.read(read, 1)
    assert env.step(4)[4]["score"] == -1
    env.close()
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 3


@pytest.mark.parametrize("timeout", [None, math.inf, 1e30, np.int64(60)])
def test_a_timeout_may_be_endless(timeout):
    with dashgym.Env("lifter", timeout=timeout) as env:
        assert env.reset()[1]["score"] == 0


@pytest.mark.parametrize("timeout", [0, -1, math.nan, "3", 1e-9])
def test_a_useless_timeout_leaves_nothing_behind(timeout):
    before = set(glob.glob("/dev/shm/dashgym-*"))
    with pytest.raises((ValueError, dashgym.ProgramError), match="seconds"):
        dashgym.Env("lifter", timeout=timeout)
    assert set(glob.glob("/dev/shm/dashgym-*")) <= before


def test_options_are_obeyed_or_refused():
    env, vector = dashgym.Env("jsdash"), dashgym.VectorEnv("jsdash", 2)
    for options in ({"levels": [1]}, {"levle": 1}, {"level": 1.7}, {"level": -1}, {"level": True}, {"level": "absent"}):
        with pytest.raises(ValueError, match="option|level|absent"):
            env.reset(options=options)
    for options in ({"levels": [1]}, {"levels": 1}, {"lvl": 1}, {"levels": [1, 1.7]}, {"reset_mask": [0, 1]}):
        with pytest.raises(ValueError, match="option|level|reset_mask"):
            vector.reset(options=options)
    seventh, eighth = (env.reset(options={"level": level})[0] for level in (7, np.int64(8)))
    assert (vector.reset(options={"level": 7})[0] == seventh).all()
    observations, info = vector.reset(options={"level": 8, "reset_mask": np.array([False, True])})
    assert (observations == [seventh, eighth]).all() and info["_score"].tolist() == [False, True]


def test_an_ended_game_still_shows_its_last_state():
    with dashgym.Env("jsdash", settings={"frames": 2}, render_mode="ansi") as env:
        env.reset(seed=1)
        first = env.render()
        env.step(0)
        assert env.step(0)[2]
        assert np.mean([a == b for a, b in zip(env.render(), first, strict=False)]) > 0.9
        with pytest.warns(match="call reset"):
            assert not env.step(0)[2]
    with dashgym.Env("lifter", max_episode_steps=1) as cut, dashgym.Env("lifter") as whole:
        for level in range(5):
            cut.reset(options={"level": level}), whole.reset(options={"level": level})
            got, want = cut.step(4), whole.step(4)
            assert got[3] and (got[4]["action_mask"] == want[4]["action_mask"]).all()


@pytest.mark.parametrize("game", ["shelesnake", "poker"])
@pytest.mark.parametrize("make", [dashgym.Env, lambda g: dashgym.VectorEnv(g, 2), lambda g: dashgym.parallel_vec(g, 2)])
def test_every_action_space_samples_with_its_mask(game, make):
    env = make(game)
    mask = env.reset(seed=1)[1]["action_mask"]
    env.step(env.action_space.sample(mask))
    mask[:] = 0
    mask[..., [1, 3]] = 1
    assert set(np.ravel([env.action_space.sample(mask) for _ in range(40)])) == {1, 3}
    env.close()
