import gymnasium
import numpy as np
import pytest
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

import dashgym
from dashgym import sb3

torch.set_num_threads(1)


def games(**keywords):
    return sb3.VecEnv(dashgym.VectorEnv("jsdash", 2, settings={"frames": 5}, **keywords))


def learn(policy, env, **keywords):
    return PPO(policy, env, n_steps=16, batch_size=16, n_epochs=1, seed=1, **keywords).learn(32)


@pytest.mark.parametrize(
    ("policy", "view"),
    [
        (sb3.Policy, "features"),
        ("MlpPolicy", "multi_hot"),
        ("CnnPolicy", "grid"),
        ("CnnPolicy", "channels"),
        ("MultiInputPolicy", ["channels", "values"]),
    ],
)
def test_every_view_trains_and_logs_its_episodes(policy, view):
    model = learn(policy, games(view=view))
    lengths = [episode["l"] for episode in model.ep_info_buffer]
    assert len(lengths) >= 6 and max(lengths) == 5 and sum(lengths) > 32 - 2 * 5


def test_cnn_policy_takes_a_plain_environment():
    assert learn("CnnPolicy", gymnasium.make("dashgym/Lifter-v0", view="channels")).num_timesteps == 32


@pytest.mark.parametrize(
    "make",
    [
        lambda: gymnasium.make("dashgym/JSDash-v0"),
        lambda: games(view="multi_hot"),
        lambda: VecFrameStack(games(), 2),
        lambda: VecNormalize(games()),
    ],
)
def test_the_policy_refuses_what_it_would_misread(make):
    with pytest.raises(ValueError, match="needs an sb3.VecEnv"):
        learn(sb3.Policy, make())


def test_a_policy_is_saved_with_its_shape_and_optimiser(tmp_path):
    env = games()
    model = learn(sb3.Policy, env, policy_kwargs={"hidden": [32, 16], "optimizer_class": torch.optim.SGD})
    model.policy.save(tmp_path / "policy")
    model.save(tmp_path / "model")
    seen = torch.as_tensor(env.reset())
    for policy in (model.policy, sb3.Policy.load(tmp_path / "policy"), PPO.load(tmp_path / "model", env).policy):
        assert isinstance(policy.optimizer, torch.optim.SGD)
        assert torch.equal(policy.predict_values(seen), model.policy.predict_values(seen))


def test_options_masks_and_pictures_reach_the_games():
    env, single = games(render_mode="rgb_array"), dashgym.Env("jsdash", settings={"frames": 5})
    env.set_options([{}, {"level": 7}])
    features, info = single.reset(options={"level": 7})
    assert (env.reset()[1] == np.hstack([features, info["action_mask"]])).all()
    assert (env.env_method("action_masks", indices=1)[0] == single.action_masks()).all()
    assert env.render().size == 2 * env.get_images()[0].size
    env.set_options({"levle": 7})
    with pytest.raises(ValueError, match="levle"):
        env.reset()
