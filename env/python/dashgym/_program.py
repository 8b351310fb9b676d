"""The dashgym program as a child process, and the memory that is shared with it."""

import contextlib
import json
import mmap
import os
import select
import shutil
import subprocess
import tempfile
import weakref
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

PROTOCOL = 1


class ProgramError(RuntimeError):
    """The dashgym program is missing, has refused its settings, has died or does not answer."""


def find() -> str:
    """Returns the path of the program: the one in DASHGYM, or else the one on the path."""
    name = os.environ.get("DASHGYM") or "dashgym"
    path = shutil.which(name)
    if path is None:
        raise ProgramError(
            f"the program {name!r} was not found: build it with `go build ./cmd/dashgym`, "
            "then put it on the path or set DASHGYM to it"
        )
    return path


def _stop(process: subprocess.Popen[bytes], files: list[IO[bytes]], owner: int) -> None:
    if os.getpid() != owner:  # a forked copy must not end its parent's program
        return
    for file in files:
        with contextlib.suppress(OSError):
            file.close()
    try:
        process.wait(1)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


class Program:
    """A running `dashgym bridge`. It ends when this is closed or collected, or when Python ends in any way."""

    def __init__(self, arguments: list[str], games: int, timeout: float) -> None:
        self._timeout = timeout
        self._errors = tempfile.TemporaryFile()  # noqa: SIM115 (close does it)
        try:
            self._process = subprocess.Popen(
                [find(), "bridge", f"--games={games}", *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._errors,
                bufsize=0,
                start_new_session=True,  # Ctrl-C is for Python to act on
            )
        except OSError as error:
            raise ProgramError(f"the dashgym program did not start: {error}") from error
        assert self._process.stdin and self._process.stdout
        self._to, self._from = self._process.stdin, self._process.stdout
        self._stop = weakref.finalize(self, _stop, self._process, [self._to, self._from, self._errors], os.getpid())
        self._poll = select.poll() if hasattr(select, "poll") else None  # Windows cannot wait on a pipe
        if self._poll:
            self._poll.register(self._from, select.POLLIN)
        self.about: dict[str, Any] = self._exchange(b"")
        if self.about.get("protocol") != PROTOCOL:
            raise self._fail("is of another version than this package")
        self.arrays = self._map(games)

    def _map(self, games: int) -> dict[str, NDArray[Any]]:
        with open(self.about["path"], "r+b") as file:
            memory = mmap.mmap(file.fileno(), 0)
        with contextlib.suppress(OSError):  # on Windows the program removes it as it ends
            os.remove(self.about["path"])
        rows = [games] if self.about["seats"] == 1 else [games, self.about["seats"]]
        return {a["name"]: np.ndarray(rows + a["shape"], a["type"], memory, a["offset"]) for a in self.about["arrays"]}

    def step(self) -> None:
        self._exchange(b"\n")

    def ask(self, **request: object) -> dict[str, Any]:
        return self._exchange(json.dumps(request).encode() + b"\n")

    def close(self) -> None:
        self._stop()

    def _exchange(self, request: bytes) -> dict[str, Any]:
        if not self._stop.alive:
            raise ProgramError("the environment is closed")
        try:
            line = self._talk(request)
            answer: dict[str, Any] = json.loads(line) if len(line) > 1 else {}
        except OSError:
            raise self._fail("has ended") from None
        except ValueError:
            raise self._fail("does not speak this package's protocol") from None
        except KeyboardInterrupt:  # an answer is still on its way, and would be taken for the next
            self.close()
            raise
        if "error" in answer:
            raise ValueError(answer["error"])
        return answer

    def _talk(self, request: bytes) -> bytearray:
        while request:
            request = request[self._to.write(request) :]
        line = bytearray()
        while not line.endswith(b"\n"):
            if self._poll and not self._poll.poll(self._timeout * 1000):
                raise self._fail(f"did not answer within {self._timeout:g} seconds")
            chunk = self._from.read(1 << 16)
            if not chunk:
                raise BrokenPipeError
            line += chunk
        return line

    def _fail(self, what: str) -> ProgramError:
        self._errors.seek(0)
        said = self._errors.read(2000).decode(errors="replace").strip()
        self.close()
        return ProgramError(said or f"the dashgym program {what} (exit status {self._process.returncode})")
