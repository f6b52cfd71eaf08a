"""Ways to break each kind of install while it works."""

import os
import shutil
import signal
import subprocess
import time
from contextlib import ExitStack, contextmanager, suppress

import redis

from tests.browser.server import Server
from tests.installs.stack import Stack

LEASE_S, POISON_BYTES = 4, 77_777
CAN_MOUNT = os.geteuid() == 0
# Stands in for a file that crashes a decoder: the worker that opens one of this size dies.
POISON = f"""
import os, sys
def hook(event, arguments):
    if event == "open" and "LUSWEB_WORKER_QUEUE" in os.environ and "/lusweb" in str(arguments[0]):
        path, mode, _ = arguments
        if mode == "r" and os.path.isfile(path) and os.path.getsize(path) == {POISON_BYTES}:
            os.kill(os.getpid(), 9)
sys.addaudithook(hook)
"""


def _settings(folder):
    (folder / "sitecustomize.py").write_text(POISON)
    return {"LUSWEB_LEASE_S": str(LEASE_S), "PYTHONPATH": str(folder)}


@contextmanager
def _small_disk(folder, megabytes):
    folder.mkdir(parents=True, exist_ok=True)
    if CAN_MOUNT:
        subprocess.run(
            ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", folder], check=True
        )
    try:
        yield folder
    finally:
        if CAN_MOUNT:
            subprocess.run(["umount", "--lazy", folder], check=True)


def _fill(disks):
    """Again and again, since the install frees a little as it cleans up after each failure."""
    deadline = time.monotonic() + 2 * LEASE_S
    while time.monotonic() < deadline:
        for disk in disks:
            with suppress(OSError), (disk / "filler").open("ab", 0) as file:
                while file.write(bytes(2**20)):
                    pass
        time.sleep(0.02)
    for disk in disks:
        (disk / "filler").unlink(missing_ok=True)


def children(pid, pattern):
    found = subprocess.run(["pgrep", "-P", str(pid), "-f", pattern], capture_output=True)
    return [int(each) for each in found.stdout.split()]


def _kill(pids, send=os.kill):
    for pid in pids:
        with suppress(ProcessLookupError):
            send(pid, signal.SIGKILL)


@contextmanager
def embedded(folder, megabytes):
    server = Server(folder / "lusweb")
    server.environment |= _settings(folder)

    def part(pattern):
        return children(server.process.pid, pattern)

    def restart():
        server.kill()
        server.start()

    with _small_disk(server.data, megabytes):
        faults = {
            "kill a worker": lambda: _kill(part("worker --device"), os.killpg),
            "kill a pool": lambda: _kill(
                c for p in part("worker --device") for c in children(p, "spawn_main")
            ),
            "kill the web": lambda: _kill(part("lusweb web"), os.killpg),
            "kill the sweeper": lambda: _kill(part("lusweb sweeper"), os.killpg),
            "empty the broker": lambda: shutil.rmtree(
                server.data / "queue/clips", ignore_errors=True
            ),
            "restart the database": restart,  # SQLite has no server, so all its processes die.
            "fill the disk": lambda: _fill([server.data]),
        }
        server.scratch = [server.data / "scratch"]
        try:
            yield server.start(), faults
        finally:
            server.kill()


@contextmanager
def clinic(folder, megabytes):
    with Stack(**_settings(folder)) as stack, ExitStack() as mounts:

        def restart(name):
            stack.kill(name)
            time.sleep(1)
            stack.start(name)

        names = ("web", "web-2", "worker", "worker-2")
        disks = [mounts.enter_context(_small_disk(stack.folder / name, 64)) for name in names]
        stack.scratch = [disk / "scratch" for disk in disks]
        faults = {
            "kill a worker": lambda: restart("worker"),
            "kill a pool": lambda: _kill(children(stack.running["worker-2"].pid, "spawn_main")),
            "kill the web": lambda: restart("web"),
            "kill the sweeper": lambda: restart("sweeper"),
            "empty the broker": lambda: redis.from_url(
                stack.environment["LUSWEB_REDIS_URL"]
            ).flushall(),
            "restart the broker": lambda: restart("redis"),
            "restart the database": lambda: restart("postgres"),
            "fill the disk": lambda: _fill(disks),
        }
        yield stack.start_services().start_lusweb(), faults
