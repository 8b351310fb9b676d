import pickle

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env

import dashgym

MINE = "#####\r\n#R\\L#\r\n#####\r\n"
WIDE = "#" * 44 + "\n#R\\" + " " * 39 + "L#\n" + "#" * 44 + "\n"


@pytest.mark.parametrize("game", ["JSDash", "Lifter"])
def test_the_views_agree(game):
    views = ["features", "multi_hot", "values", "window", "channels", "grid"]
    with gymnasium.make(f"dashgym/{game}-v0", view=views).unwrapped as env:
        check_env(env, skip_render_check=True)
        seen, _ = env.reset(seed=1)
        assert set(seen["features"]) - {env.features} == set(np.flatnonzero(seen["multi_hot"]))
        assert len(set(env.feature_names)) == env.features and len(env.value_names) == len(seen["scalars"])
        assert len(env.action_names) == env.action_space.n and "0" not in env.action_names
        rows, columns = np.nonzero(seen["channels"].sum(0))
        assert (seen["channels"].argmax(0)[rows, columns] == seen["window"].ravel()).all()
        assert seen["channels"].shape == (env.codes, 36, 36) and seen["channels"].max() == 255
        ((y, x),) = np.argwhere(seen["grid"] == seen["window"][7, 7])
        assert (seen["window"][6:9, 6:9] == seen["grid"][y - 1 : y + 2, x - 1 : x + 2]).all()


def test_the_reward_can_be_the_score():
    with dashgym.Env("lifter", settings={"reward": "score"}) as env:
        env.reset(seed=1)
        steps = [env.step(4) for _ in range(3)]
    assert sum(step[1] for step in steps) == steps[-1][4]["score"] == -3


def test_level_files_are_played(tmp_path):
    small, wide = tmp_path / "small.map", tmp_path / "wide.map"
    small.write_text(MINE), wide.write_text(WIDE)
    env = dashgym.Env("lifter", view="grid")
    with pytest.raises(ValueError, match="wide.map has 3 x 44 cells"):
        env.reset(options={"level": wide})
    env.reset(options={"level": str(small)})
    right = env.action_names.index("right")
    env.step(right)
    saved = pickle.dumps(env)

    vector = dashgym.VectorEnv("lifter", 16, view="grid", levels=[small, wide])
    grids, _ = vector.reset(seed=1)
    assert grids.shape == (16, 3, 44) and len(np.unique(grids, axis=0)) == 2

    small.write_text("#?#")
    assert pickle.loads(saved).step(right)[4]["score"] == 73
    with pytest.raises(dashgym.ProgramError, match="small.map"):
        dashgym.Env("lifter", levels=[small])


@pytest.mark.parametrize("game", ["jsdash", "shelesnake", "poker"])
def test_a_game_is_shown_as_text(game, capsys):
    ansi, human = (dashgym.Env(game, render_mode=mode) for mode in ("ansi", "human"))
    ansi.reset(seed=1), human.reset(seed=1)
    text = ansi.render()
    assert capsys.readouterr().out == text and 3 < text.count("\n") < 50 and len(set(text)) > 5
