"""Keep the embedded install's processes running, and take them all down together."""

import os
import signal
import subprocess
import sys
import threading
from contextlib import suppress
from typing import Any

import click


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

    def watch(self) -> None:
        while not self.stopping.wait(1):
            for part, child in self._children.items():
                if child.poll() is not None:
                    click.echo(f"The {part} stopped, and is being restarted.", err=True)
                    self._signal(child, signal.SIGKILL)  # A dead worker leaves its pool behind.
                    self._start(part)

    def __exit__(self, *error: Any) -> None:
        # Work in hand is not waited for: its lease runs out, and it is done again.
        for child in self._children.values():
            self._signal(child, signal.SIGTERM)
        for child in self._children.values():
            with suppress(subprocess.TimeoutExpired):
                child.wait(3)
            self._signal(child, signal.SIGKILL)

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
