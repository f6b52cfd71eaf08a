"""Keep the embedded install's processes running, and take them all down together."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import click

GRACE_S = 6


class Supervisor:
    def __init__(self, commands: dict[str, list[str]]) -> None:
        self._commands = commands
        self._children: dict[str, subprocess.Popen[bytes]] = {}
        self.stopping = threading.Event()

    def __enter__(self) -> "Supervisor":
        for name in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(name, lambda *_: self.stopping.set())
        for part in self._commands:
            self._start(part)
        return self

    def watch(self, can_run: Callable[[], bool]) -> bool:
        """Restart whatever stops, until told to stop (False) or the parts cannot run (True)."""
        while not self.stopping.wait(1):
            if not can_run():
                return True
            for part, child in self._children.items():
                if child.poll() is not None:
                    click.echo(f"The {part} stopped, and is being restarted.", err=True)
                    self._signal(child, signal.SIGKILL)  # A dead worker leaves its pool behind.
                    self._start(part)
        return False

    def wait_until(self, condition: Callable[[], bool]) -> None:
        while not (condition() or self.stopping.wait(1)):
            pass

    def stop(self, *parts: str) -> None:
        """A worker uses these few seconds to hand back the work in hand."""
        children, deadline = [self._children[part] for part in parts], time.monotonic() + GRACE_S
        for child in children:
            child.terminate()
        for child in children:
            with suppress(subprocess.TimeoutExpired):
                child.wait(deadline - time.monotonic())
            self._signal(child, signal.SIGKILL)

    def __exit__(self, *error: Any) -> None:
        self.stop(*self._children)

    def _start(self, part: str) -> None:
        # Each child holds a pipe from us, and ends itself when that closes, however we die.
        self._children[part] = subprocess.Popen(
            [sys.executable, "-m", "lusweb", *self._commands[part], "--supervised"],
            stdin=subprocess.PIPE,
            process_group=0,
        )

    @staticmethod
    def _signal(child: subprocess.Popen[bytes], number: int) -> None:
        with suppress(ProcessLookupError):
            os.killpg(child.pid, number)


def end_with_supervisor() -> None:
    def wait() -> None:
        os.read(0, 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=wait, daemon=True).start()
