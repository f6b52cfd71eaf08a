"""Everything else that a user waits on, each beside the least that it could take."""

import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click

from benchmarks.inputs import small_clips
from tests.browser.server import CAST, Server


def seconds(work):
    started = time.perf_counter()
    done = work()
    assert not getattr(done, "returncode", 0), done.stderr
    return time.perf_counter() - started


def row(name, ours, least, what):
    print(f"{name}: {ours:.1f} s; {what}: {least:.1f} s, {ours / least:.1f}x", flush=True)


def importing(modules):
    return seconds(lambda: subprocess.run([sys.executable, "-c", f"import {modules}"]))


def archive(folder, clips, count):
    """Copies that differ in a box that players pass over, so that each is a new clip."""
    folder.mkdir()
    lines = ["file,patient,grade"]
    for number in range(count):
        free = (16).to_bytes(4) + b"free" + (count * 10**6 + number).to_bytes(8)
        (folder / f"{number}.mp4").write_bytes(clips[number % len(clips)].read_bytes() + free)
        lines.append(f"{number}.mp4,{number // 2},{number % 2}")
    (folder / "labels.csv").write_text("\n".join(lines))
    return folder


def copying(source, target):
    return seconds(lambda: subprocess.run(["sh", "-c", 'cp -r "$0" "$1" && sync', source, target]))


def start_up(server, clips, folder):
    row(
        "lusweb --help",
        seconds(lambda: server.lusweb("--help")),
        importing("click"),
        "importing click",
    )
    ours = seconds(lambda: server.lusweb("analyse", clips[0], "--out", folder / "out"))
    row(
        "lusweb analyse, one clip, cold",
        ours,
        importing("av, cv2, onnxruntime, rapidocr"),
        "importing its libraries",
    )
    drawn = seconds(
        lambda: server.lusweb("analyse", clips[0], "--overlay", "--out", folder / "out")
    )
    row("The same with --overlay", drawn, ours, "without")
    for name in ("first start", "next start"):
        row(
            f"lusweb serve, {name}",
            seconds(server.start),
            importing("django.core.asgi, rest_framework, celery, uvicorn"),
            "importing its libraries",
        )
        server.kill()


def learning(server, clips, folder):
    source = archive(folder / "labelled", clips, 24)
    analysing = seconds(
        lambda: server.lusweb("analyse", *source.glob("*.mp4"), "--out", folder / "out")
    )
    ours = seconds(
        lambda: server.lusweb(
            "evaluate", "starter-b-lines", "--from", source, "--out", folder / "report"
        )
    )
    row("Evaluating on 24 clips", ours, analysing, "analysing them")
    ours = seconds(lambda: server.lusweb("partition", source))
    row("Partitioning them", ours, analysing, "analysing them")
    train = [
        "train",
        "b-lines",
        "--from",
        source,
        "--base=starter-b-lines",
        "--set=epochs=1",
        "--set=steps_per_epoch=50",
    ]
    row(
        "Fine-tuning on them for 50 steps",
        seconds(lambda: server.lusweb(*train, "--out", folder / "model")),
        analysing,
        "analysing them",
    )


def moving(server, clips, folder):
    server.django(CAST)
    for count in (100, 1000):
        source = archive(folder / f"archive-{count}", clips, count)
        terms = [
            f"--archive={source}",
            f"--sheet={source}/labels.csv",
            f"--name={count}",
            "--consent-basis=none",
        ]
        ours = seconds(
            lambda terms=terms: server.lusweb(
                "admin", "--user=admin-0", "import", *terms, "--confirm"
            )
        )
        row(
            f"Previewing and importing {count:,} clips",
            ours,
            copying(source, folder / "copy"),
            "copying them",
        )
        shutil.rmtree(folder / "copy")
    least = copying(server.data, folder / "copy")
    row(
        "Backing them up",
        seconds(lambda: server.lusweb("backup", folder / "backup")),
        least,
        "copying the folder",
    )
    row(
        "Restoring them",
        seconds(lambda: Server(folder / "new").lusweb("restore", folder / "backup")),
        least,
        "copying the folder",
    )
    row(
        "lusweb doctor",
        seconds(lambda: server.lusweb("doctor").stdout),
        least,
        "copying the folder",
    )


@click.command()
def main():
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for part in (start_up, learning, moving):
            part(Server(folder), small_clips(folder), folder)


if __name__ == "__main__":
    main()
