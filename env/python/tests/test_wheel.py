import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[3]


def test_pip_installs_the_program_with_the_package(tmp_path):
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-index", "--no-deps", "--target", tmp_path, ROOT]
    subprocess.run(pip, check=True)
    bare = {"cwd": tmp_path, "env": {"PYTHONPATH": str(tmp_path), "PATH": os.defpath}, "text": True}
    code = "import dashgym; env = dashgym.Env('lifter'); env.reset(); print(env._games.program._process.args[0])"
    assert subprocess.check_output([sys.executable, "-c", code], **bare).startswith(str(tmp_path))
    assert "jsdash" in subprocess.check_output([tmp_path / "bin" / "dashgym", "games"], **bare)
