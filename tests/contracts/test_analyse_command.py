"""Scripts depend on what `lusweb analyse` prints."""

import csv
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from inference.runtime.bundle import STARTERS, WEIGHTS
from tests.media import NAME, clip_bytes, read_all

KEYS = {
    "input",
    "status",
    "reason",
    "seconds",
    "frames",
    "duration_s",
    "beam",
    "clip",
    "overlay",
    "timeline",
    "view",
    "b_lines",
}


def analyse(folder, *arguments):
    command = [
        sys.executable,
        "-X",
        "importtime",
        "-m",
        "lusweb",
        "analyse",
        *arguments,
        "--out",
        "out",
    ]
    result = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    return result, [json.loads(line) for line in result.stdout.splitlines()]


def test_one_line_for_each_input_in_order(tmp_path):
    inputs = {
        f"{NAME}.mov": clip_bytes(aim=2),
        "notes.mp4": b"not a clip",
        "base.mp4": clip_bytes(kind="pleural"),
        "labelled.mp4": clip_bytes(intrusion="label"),
    }
    for name, content in inputs.items():
        (tmp_path / name).write_bytes(content)
    result, lines = analyse(tmp_path, *inputs, "--overlay")
    lung, notes, base, labelled = lines

    assert result.returncode == 1
    assert [line["input"] for line in lines] == list(inputs)
    assert [line["status"] for line in lines] == ["ok", "refused", "ok", "held"]
    assert all(set(line) >= KEYS for line in lines)
    assert (
        lung["reason"] is None and "not a video" in notes["reason"] and "text" in labelled["reason"]
    )
    assert (lung["frames"], lung["duration_s"], lung["view"]["label"]) == (15, 1.5, "parenchymal")
    assert lung["b_lines"]["grade"] > 0 and lung["b_lines"]["probability"] >= 0.5
    assert (base["view"]["label"], base["b_lines"]["grade"], base["b_lines"]["abstained"]) == (
        "pleural",
        None,
        "pleural_view",
    )

    with (tmp_path / lung["timeline"]).open() as file:
        peak = max(float(row["b_lines_smoothed"]) for row in csv.DictReader(file))
    assert peak == pytest.approx(lung["b_lines"]["probability"], abs=2e-4)
    assert len(read_all(tmp_path / lung["overlay"])) == len(read_all(tmp_path / lung["clip"])) == 15
    assert len(list((tmp_path / "out").iterdir())) == 3
    assert not any("Marbury" in str(path) for path in (tmp_path / "out").rglob("*"))
    assert "Marbury" not in result.stderr
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "onnxruntime" in imported and not imported & {"torch", "django"}


def test_a_failed_model_is_null_and_the_clip_is_still_written(tmp_path):
    (tmp_path / "a.mp4").write_bytes(clip_bytes())
    result, (line,) = analyse(tmp_path, "a.mp4")
    assert (result.returncode, line["overlay"]) == (0, None)

    (shutil.copytree(STARTERS / "b_lines", tmp_path / "broken") / WEIGHTS).write_bytes(b"broken")
    result, (line,) = analyse(tmp_path, "a.mp4", "--b-line-model=broken")
    assert (result.returncode, line["status"], line["b_lines"]) == (1, "ok", None)
    assert line["view"]["label"] == "parenchymal" and Path(tmp_path, line["clip"]).exists()
