"""Time and peak memory of `lusweb analyse` on a clip ten times as long, on Linux."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import click

from benchmarks.inputs import screen_clip

# The child reports its own peak, since a parent's is counted in what the kernel passes on.
WITH_PEAK = """
import atexit, re, sys
peak = lambda: re.search("VmHWM:[^0-9]*([0-9]+)", open("/proc/self/status").read())[1]
atexit.register(lambda: print(peak(), file=sys.stderr))
import lusweb.cli
lusweb.cli.main()
"""


def lusweb_with_peak(*arguments):
    """What the command printed, and its peak memory in MB."""
    done = subprocess.run(
        [sys.executable, "-c", WITH_PEAK, *arguments], capture_output=True, text=True, check=False
    )
    assert not done.returncode, done.stderr
    return done.stdout, int(done.stderr.split()[-1]) / 1024


def measured(folder, size, frames, repeats):
    path = screen_clip(folder / "clip.mp4", size, frames)
    lines, peak = lusweb_with_peak("analyse", *[path] * repeats, "--out", folder)
    return min(json.loads(line)["seconds"] for line in lines.splitlines()), peak


@click.command()
def main():
    for size, frames in (((480, 360), 100), ((1280, 720), 100), ((1920, 1080), 540)):
        with tempfile.TemporaryDirectory() as name:
            (short_s, short_mb), (long_s, long_mb) = (
                measured(Path(name), size, frames * times, repeats)
                for times, repeats in ((1, 2), (10, 1))
            )
        print(
            f"{size[1]}p, {frames} and {10 * frames} frames: "
            f"{short_s:.1f} and {long_s:.1f} s, {long_s / short_s:.1f}x; "
            f"{short_mb:.0f} and {long_mb:.0f} MB, {long_mb / short_mb:.2f}x",
            flush=True,
        )


if __name__ == "__main__":
    main()
