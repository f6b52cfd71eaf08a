"""Run every benchmark of speed, or those named. docs/benchmarks.md has the figures."""

import subprocess
import sys

import click

NAMES = [
    "speed",
    "long_clips",
    "latency",
    "memory",
    "priority",
    "pages",
    "record",
    "load",
    "reading_room",
    "grid",
    "clip_tools",
    "reports",
    "dashboard",
    "new_model",
    "dicom",
    "export",
    "commands",
]


@click.command()
@click.argument("names", nargs=-1, type=click.Choice(NAMES))
def main(names):
    """Each runs in a process of its own, on a machine that should be otherwise idle."""
    failed = False
    for name in names or NAMES:
        print(f"\n== {name}", flush=True)
        failed |= bool(subprocess.call([sys.executable, "-m", f"benchmarks.{name}"]))
    raise SystemExit(failed)


if __name__ == "__main__":
    main()
