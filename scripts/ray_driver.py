"""Spreads dashgym's work over a Ray cluster, or over a local Ray if no address is given. See docs/ray.md.

  ray_driver.py [OPTIONS] eval GAME [eval's flags]
  ray_driver.py [OPTIONS] --vary seed=1,2,3 --out DIR sweep GAME [train's flags]
  ray_driver.py [OPTIONS] expert GAME [train's flags]

The program and the files that the flags name travel with the tasks, so the machines need no shared disk.
"""

import argparse
import contextlib
import io
import itertools
import json
import os
import shutil
import signal
import struct
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

RETRIES = 5  # of a task whose worker is lost
FILE_FLAGS = {"--agent", "-a", "--against", "--levels", "--config", "--from", "--opponents"}


class FailedError(Exception):
    """The program has refused or failed, which trying again would not mend."""


class KilledError(Exception):
    """The program was killed on a worker."""


@dataclass
class Result:
    output: bytes
    files: bytes  # a zip archive of the folder named run


def run_task(program: bytes, files: dict[str, bytes], arguments: list[str], given: bytes) -> Result:
    """Runs the program on a worker, in a folder of its own."""
    with tempfile.TemporaryDirectory(prefix="dashgym-") as folder:
        for name, data in (files | {"dashgym": program}).items():
            path = Path(folder, name)
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            path.chmod(0o644 if name.endswith(".safetensors") else 0o755)
        done = subprocess.run(["./dashgym", *arguments], cwd=folder, input=given, capture_output=True, check=False)
        if done.returncode < 0 or done.stderr.endswith(b": interrupted\n"):
            raise KilledError
        if done.returncode != 0:
            raise FailedError(done.stderr.decode(errors="replace").strip().splitlines()[-1])
        archive = io.BytesIO()
        with zipfile.ZipFile(archive, "w") as packer:
            for path in Path(folder, "run").rglob("*"):
                packer.write(path, path.relative_to(Path(folder, "run")))
        return Result(done.stdout, archive.getvalue())


class Cluster:
    """A connection to Ray that runs the program."""

    def __init__(self, ray: Any, program: Path) -> None:
        self.ray, self.files = ray, dict[str, bytes]()
        self.names: dict[str, str] = {}  # what the user called each shipped file
        self.program = ray.put(program.read_bytes())
        self.task = ray.remote(max_retries=RETRIES, retry_exceptions=[KilledError])(run_task)
        self.cores = int(ray.cluster_resources().get("CPU", 1))

    def ship(self, arguments: list[str]) -> list[str]:
        """Packs the files that the arguments name, and returns the arguments as a worker needs them."""
        shipped, flag = [], ""
        for argument in arguments:
            prefix, value = "", argument
            if argument.startswith("-"):
                flag, equals, value = argument.partition("=")
                prefix = flag + equals
            values = value.split(",") if flag == "--opponents" else [value]
            shipped.append(prefix + ",".join(self.pack(v) if flag in FILE_FLAGS else v for v in values))
        return shipped

    def pack(self, name: str) -> str:
        path = Path(name)
        if path.is_dir():  # a run
            path = next((p for p in (path / "best.safetensors", path / "latest.safetensors") if p.exists()), path)
        if not name or not path.is_file():
            return name
        there = f"files/{len(self.files)}/{path.name}"
        self.files[there], self.names[there] = path.read_bytes(), name
        return there

    def run(self, commands: list[list[str]], given: bytes = b"") -> Iterator[Result]:
        """Runs the commands side by side, and yields their results in order."""
        files, shared = self.ray.put(self.files), self.ray.put(given)
        for task in [self.task.remote(self.program, files, command, shared) for command in commands]:
            try:
                yield self.ray.get(task)
            except self.ray.exceptions.RayError as error:
                raise FailedError(str(getattr(error, "cause", error)) or "a task was killed again and again") from None


@contextlib.contextmanager
def connect(address: str | None, program: Path) -> Iterator[Cluster]:
    """Starts or joins Ray with usage reporting off, and a local Ray on loopback alone."""
    with tempfile.TemporaryDirectory(prefix="ray-", ignore_cleanup_errors=True) as home:
        # Unless it finds this file, Ray asks the clouds' metadata addresses who it is, even with reporting off.
        Path(home, "ray_bootstrap_config.yaml").write_text("provider:\n  type: local\n")
        os.environ.update(HOME=home, RAY_USAGE_STATS_ENABLED="0", RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO="0")
        if address is None:
            os.environ["RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER"] = "0"  # on any system, this means loopback only
        import ray  # it reads the environment as it is imported

        local: dict[str, Any] = {"include_dashboard": False, "_temp_dir": home, "object_store_memory": 1 << 30}
        ray.init(address or "local", logging_level="ERROR", log_to_driver=False, **({} if address else local))
        try:
            yield Cluster(ray, program)
        finally:
            ray.shutdown()


def evaluate(cluster: Cluster, options: argparse.Namespace) -> None:
    arguments, shares = cluster.ship(options.arguments), options.shares or 4 * cluster.cores
    commands = [["eval", *arguments, "--json", "--workers=1", f"--share={i + 1}/{shares}"] for i in range(shares)]
    lines = b"".join(result.output for result in cluster.run(commands))
    if b'"differences":' in lines or b'"win_rates":' in lines:
        raise FailedError("give one --agent, and no --round-robin")
    for there, name in cluster.names.items():
        lines = lines.replace(json.dumps(there, ensure_ascii=False).encode(), json.dumps(name).encode())
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "parts").write_bytes(lines)
        if subprocess.run([options.program, "merge", Path(folder, "parts")], check=False).returncode != 0:
            raise FailedError("the results could not be joined")


def sweep(cluster: Cluster, options: argparse.Namespace) -> None:
    """Trains a run for each mix of the values. Those that are already there are left alone."""
    choices = []
    for text in options.vary:
        key, _, values = text.rpartition("=")
        choices.append([f"{key}={value}" for value in values.split(",")])
    runs = {options.out / "_".join(mix).replace(os.sep, "-"): mix for mix in itertools.product(*choices)}
    wanted = {folder: mix for folder, mix in runs.items() if not folder.exists()}
    arguments = cluster.ship(options.arguments)
    commands = [
        ["train", "--workers=1", *arguments, *cluster.ship([f"--{pair}" for pair in mix]), "--out=run"]
        for mix in wanted.values()
    ]
    for folder, result in zip(wanted, cluster.run(commands), strict=True):
        partial = folder.with_name(folder.name + ".partial")
        with zipfile.ZipFile(io.BytesIO(result.files)) as archive:
            archive.extractall(partial)
        partial.rename(folder)
    for folder in runs:
        last = json.loads((folder / "metrics.jsonl").read_text().splitlines()[-1])
        print(f"{folder}\tvalidation score {last.get('validation_score')}", file=sys.__stdout__)


def read_job(pipe: IO[bytes]) -> bytes:
    header = pipe.read(8)
    return pipe.read(struct.unpack("<Q", header)[0]) if len(header) == 8 else b""


def expert(cluster: Cluster, options: argparse.Namespace) -> None:
    """Trains here, with each round's games played on the cluster."""
    shares = options.shares or cluster.cores
    command = [options.program, "train", "--algo=expert", *options.arguments, f"--delegate={shares}"]
    collects = [["collect", f"--share={i + 1}/{shares}"] for i in range(shares)]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, start_new_session=True) as trainer:
        assert trainer.stdin and trainer.stdout
        for name in (signal.SIGINT, signal.SIGTERM):  # the trainer then finishes its round and saves
            signal.signal(name, lambda number, _: trainer.send_signal(number))
        while job := read_job(trainer.stdout):
            for result in cluster.run(collects, job):
                trainer.stdin.write(struct.pack("<Q", len(result.output)) + result.output)
            trainer.stdin.flush()
    if trainer.returncode != 0:
        sys.exit(trainer.returncode)


def main() -> None:
    verbs = {"eval": evaluate, "sweep": sweep, "expert": expert}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--address", help="of the cluster, such as auto or HOST:6379")
    parser.add_argument("--program", default=os.environ.get("DASHGYM", "dashgym"), help="built for the cluster")
    parser.add_argument("--shares", type=int, default=0, help="how many tasks the work is cut into")
    parser.add_argument("--vary", action="append", default=[], metavar="FLAG=A,B", help="sweep: a flag's values")
    parser.add_argument("--out", type=Path, default=Path("runs/sweep"), help="sweep: where the runs go")
    parser.add_argument("verb", choices=verbs)
    parser.add_argument("arguments", nargs=argparse.REMAINDER)
    options = parser.parse_args()
    options.program = shutil.which(options.program) or parser.error(f"the program {options.program} was not found")
    if options.shares < 0 or (options.verb == "sweep") != bool(options.vary) or any("=" not in v for v in options.vary):
        parser.error("want --shares above 0, and --vary FLAG=A,B for a sweep and for nothing else")
    if options.verb != "expert" and any(a.split("=")[0] in ("--records", "--out", "-o") for a in options.arguments):
        parser.error("--records and --out after the verb would be written on the workers, and lost")
    try:
        # Ray prints its warnings to standard output, which is for results.
        with contextlib.redirect_stdout(sys.stderr), connect(options.address, Path(options.program)) as cluster:
            verbs[options.verb](cluster, options)
    except (FailedError, ConnectionError) as error:
        sys.exit(f"ray_driver: {error}")


if __name__ == "__main__":
    main()
