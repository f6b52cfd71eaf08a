"""The `lusweb` processes that another one starts, and that never outlive it."""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Iterable
from contextlib import suppress

Child = subprocess.Popen[bytes]
GRACE_S = 6


def start_child(*arguments: str) -> Child:
    """It holds a pipe from us, and ends itself when that closes, however we die."""
    command = [sys.executable, "-m", "lusweb", *arguments, "--supervised"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, process_group=0)


def end_with_parent() -> None:
    """The child's side of that."""

    def wait() -> None:
        os.read(0, 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=wait, daemon=True).start()


def stop_children(children: Iterable[Child]) -> None:
    """A worker uses these few seconds to hand back the work in hand."""
    children, deadline = list(children), time.monotonic() + GRACE_S
    for child in children:
        child.terminate()
    for child in children:
        with suppress(subprocess.TimeoutExpired):
            child.wait(deadline - time.monotonic())
        with suppress(ProcessLookupError):  # A dead worker leaves its pool behind.
            os.killpg(child.pid, signal.SIGKILL)
