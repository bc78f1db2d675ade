"""The processes that folder skills run in. Each serves one call at a time, and stays warm between calls."""

import json
import os
import signal
import socket
import subprocess
import weakref
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from pathlib import Path
from threading import Lock
from time import monotonic
from typing import Any

from skillpick.runtime.result import Failed, invalid_output, timed_out
from skillpick.schema.values import MAX_BYTES, TOO_LARGE
from skillpick.skills.files.document import stamp

MOST_IDLE = 32
_WORKER = Path(__file__).with_name("worker.py")
_INHERITED = ("PATH", "HOME", "USER", "LANG", "LC_ALL", "TZ", "TMPDIR", "SSL_CERT_FILE", "SSL_CERT_DIR")


def start(command: list[str | Path], env: Mapping[str, str], **options: Any) -> subprocess.Popen[bytes]:
    """Starts a process in a group of its own, with none of our secrets but those in `env`."""
    inherited = {name: os.environ[name] for name in _INHERITED if name in os.environ}
    python = {"PYTHONUTF8": "1", "PYTHONDONTWRITEBYTECODE": "1"}
    return subprocess.Popen(command, env=inherited | python | dict(env), start_new_session=True, **options)


def stop(process: subprocess.Popen[bytes]) -> None:
    """Kills the process and all that it has started."""
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(process.pid, signal.SIGKILL)
    process.wait()


class WorkerProcess:
    def __init__(self, python: Path, folder: Path, function: str, env: Mapping[str, str]) -> None:
        self._socket, theirs = socket.socketpair()
        with theirs:
            command: list[str | Path] = [python, "-P", _WORKER, folder, function, str(os.getpid())]
            self._process = start(command, env, stdin=theirs, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
        self._modules: dict[str, object] = {}
        self.stop = weakref.finalize(self, _close, self._process, self._socket)

    @property
    def is_current(self) -> bool:
        """Whether it is alive, and none of the skill's modules has changed since it imported them."""
        return self._process.poll() is None and all(stamp(Path(file)) == was for file, was in self._modules.items())

    def call(self, arguments: Any, seconds: float) -> Any:
        try:
            answer, modules = json.loads(
                self._exchange({"directory": str(Path.cwd()), "arguments": arguments}, seconds)
            )
        except TimeoutError:
            raise timed_out(seconds) from None
        except (ConnectionError, EOFError):
            raise Failed("CRASHED", f"The skill's process {self._exit_reason()} before it answered.") from None
        self._modules = {file: stamp(Path(file)) for file in modules} | self._modules
        if "unloadable" in answer:
            raise Failed("NOT_RUNNABLE", f"Importing the skill raised {answer['unloadable']}", "Fix its core.py.")
        if "raised" in answer:
            raise Failed("SKILL_FAILED", f"The skill raised {answer['raised']}")
        if "not_json" in answer:
            raise invalid_output(f"it is not JSON: {answer['not_json']}")
        return answer["returned"]

    def _exchange(self, call: object, seconds: float) -> bytearray:
        deadline, answer = monotonic() + seconds, bytearray()
        self._socket.settimeout(seconds)
        self._socket.sendall(json.dumps(call).encode() + b"\n")
        while not answer.endswith(b"\n"):
            self._socket.settimeout(max(deadline - monotonic(), 1e-6))
            if not (part := self._socket.recv(2**16)):
                raise EOFError
            answer += part
            if len(answer) > 3 * MAX_BYTES:  # On the wire, characters are escaped.
                raise invalid_output(f"it is {TOO_LARGE}")
        return answer

    def _exit_reason(self) -> str:
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(0.5)
        self.stop()
        code = self._process.returncode
        return f"exited with status {code}" if code >= 0 else f"was ended by a signal ({signal.strsignal(-code)})"


def _close(process: subprocess.Popen[bytes], channel: socket.socket) -> None:
    stop(process)
    channel.close()


class WorkerPool:
    """Keeps idle workers warm. Concurrent calls get a process each, so that they fail independently."""

    def __init__(self) -> None:
        self._idle: list[tuple[Hashable, WorkerProcess]] = []
        self._all = weakref.WeakSet[WorkerProcess]()
        self._lock = Lock()

    def call(self, key: Hashable, new: Callable[[], WorkerProcess], arguments: Any, seconds: float) -> Any:
        worker = self._acquire(key) or new()
        with self._lock:
            self._all.add(worker)
        try:
            returned = worker.call(arguments, seconds)
        except BaseException as error:
            if isinstance(error, Failed) and error.failure.code == "SKILL_FAILED":
                self._release(key, worker)
            else:
                worker.stop()
            raise
        self._release(key, worker)
        return returned

    def close(self) -> None:
        with self._lock:
            workers, self._idle = list(self._all), []
        for worker in workers:
            worker.stop()

    def _acquire(self, key: Hashable) -> WorkerProcess | None:
        with self._lock:
            for position in reversed(range(len(self._idle))):
                if self._idle[position][0] == key and (worker := self._idle.pop(position)[1]).is_current:
                    return worker
        return None

    def _release(self, key: Hashable, worker: WorkerProcess) -> None:
        with self._lock:
            self._idle.append((key, worker))
            if len(self._idle) > MOST_IDLE:
                self._idle.pop(0)[1].stop()
