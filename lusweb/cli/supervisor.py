"""Keep the embedded install's processes running, and take them all down together.

This runs for as long as they do, so it imports neither Django nor the library.
"""

import json
import os
import signal
import socket
import sys
import threading
from collections.abc import Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import NoReturn

import click

from lusweb.jobs import on_demand
from lusweb.jobs.children import Child, start_child, stop_children
from lusweb.storage.data_folder import DataFolder

WEB_SERVER, JOB_WORKER = "web server", "job worker"
PLAN = "LUSWEB_SUPERVISOR_PLAN"  # Not an argument, which any user could read: it may hold a link.
LOOK_EVERY_S = 0.5


@dataclass(frozen=True)
class Plan:
    commands: dict[str, list[str]]  # by the part's name
    host: str
    port: int
    data: str
    holds_database: bool
    greeting: str


def become_supervisor(plan: Plan) -> NoReturn:
    """Start afresh under the same process id, and so let go of all that preparing has loaded."""
    sys.stdout.flush()
    command = [sys.executable, "-m", "lusweb", "supervise"]
    os.execve(sys.executable, command, os.environ | {PLAN: json.dumps(asdict(plan))})


@click.command(hidden=True)
def supervise() -> None:
    """What `lusweb serve` becomes once the install is ready."""
    Supervisor(Plan(**json.loads(os.environ.pop(PLAN)))).run()


class Supervisor:
    def __init__(self, plan: Plan) -> None:
        self._plan, self._stopping = plan, threading.Event()
        self._children: dict[str, Child] = {}
        self._folder = DataFolder(
            Path(plan.data), holds_database=plan.holds_database, may_create=False
        )

    def run(self) -> None:
        under_nohup = signal.getsignal(signal.SIGHUP) == signal.SIG_IGN
        for name in (signal.SIGINT, signal.SIGTERM, *([] if under_nohup else [signal.SIGHUP])):
            signal.signal(name, lambda *_: self._stopping.set())
        try:
            self._start_missing()
            self._greet()
            while not self._stopping.wait(LOOK_EVERY_S):
                if self._folder.is_in_place():
                    self._start_missing()
                else:
                    self._wait_for_folder()
        finally:
            self._stop(lambda part: True)

    def _start_missing(self) -> None:
        for part, arguments in self._plan.commands.items():
            is_on_demand = part == JOB_WORKER and on_demand.is_on_demand()
            if (child := self._children.get(part)) and child.poll() is not None:
                if child.returncode or not is_on_demand:
                    click.echo(f"The {part} stopped, and is being restarted.", err=True)
                stop_children([self._children.pop(part)])
            is_wanted = not is_on_demand or on_demand.is_wanted(self._folder.path)
            if is_wanted and part not in self._children:
                self._children[part] = start_child(*arguments)

    def _greet(self) -> None:
        for _ in range(600):
            if _is_listening(self._plan.host, self._plan.port) or self._stopping.wait(0.1):
                break
        click.echo(self._plan.greeting)

    def _wait_for_folder(self) -> None:
        """Stopping would invite a service manager to start a new install in the lost one's place."""
        click.echo(
            f"The data folder {self._plan.data} has gone, or is another one now. Nothing is served "
            "until it is back. If it is back and this goes on, start lusweb again.",
            err=True,
        )
        self._stop(lambda part: part != WEB_SERVER)
        while not (self._folder.is_in_place() or self._stopping.wait(LOOK_EVERY_S)):
            pass

    def _stop(self, chosen: Callable[[str], bool]) -> None:
        stop_children([self._children.pop(part) for part in list(self._children) if chosen(part)])


def _is_listening(host: str, port: int) -> bool:
    with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as probe:
        return probe.connect_ex((host, port)) == 0
