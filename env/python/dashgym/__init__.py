"""Gymnasium environments for the games of dashgym. Importing this registers them."""

import gymnasium

from dashgym._program import ProgramError
from dashgym.envs import Env, VectorEnv

__all__ = ["Env", "ProgramError", "VectorEnv"]

for _name in ("JSDash", "Lifter", "Shelesnake", "Poker", "LTG"):
    gymnasium.register(
        f"dashgym/{_name}-v0",
        entry_point="dashgym:Env",
        vector_entry_point="dashgym:VectorEnv",
        kwargs={"game": _name.lower()},
    )
