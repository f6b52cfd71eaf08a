"""A quick look at real exports. benchmarks/accuracy.py measures all of them."""

import csv

import av
import numpy as np
import pytest
from PIL import Image

from inference.media.readers import open_clip

pytestmark = pytest.mark.real_data
IN_COLOUR = ("acme_", "ge_logiq", "ge_vivid", "philips_colour")


def listed(folder, name):
    with (folder / name).open() as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("folder", ["dicom", "screens"])
def test_device_files_have_their_frame_counts_and_colours(real_data, folder):
    for row in listed(real_data / folder, "files.csv"):
        with open_clip(real_data / folder / row["file"]) as source:
            pictures = [frame.pixels[::4, ::4].copy() for frame in source.frames()]
        assert len(pictures) == int(row["frames"]), row["file"]
        middle = pictures[len(pictures) // 2].astype(int)
        assert np.median(np.ptp(middle, axis=2)) < 6, row[
            "file"
        ]  # A mistaken YBR is green all over.
        if row["file"].startswith(IN_COLOUR):
            assert (np.ptp(middle, axis=2) > 80).mean() > 0.001, row["file"]


def test_clips_from_many_scanners_are_read_whole(real_data):
    for row in listed(real_data / "pocus", "labels.csv")[::3]:
        path = real_data / "pocus" / row["file"]
        with av.open(str(path)) as container, open_clip(path) as source:
            assert sum(1 for _ in source.frames()) == sum(1 for _ in container.decode(video=0))


def test_burned_in_names_are_blacked_out_or_covered(real_data, pipeline, tmp_path):
    plan = pipeline.analyse(real_data / "dicom/acuson_sequoia_rle_ybr.dcm", tmp_path).plan
    assert not plan.kept[:30].any()  # the banner
    assert plan.hold and any(
        c.box.left < 135 < c.box.right and c.box.top < 382 < c.box.bottom for c in plan.covers
    )
    lung = pipeline.analyse(real_data / "screens/lumify_linear_lung.mp4", tmp_path)
    assert not lung.hold and not lung.plan.kept[:60].any() and not lung.predictions.abstained


def test_air_bronchograms_are_not_text(real_data, pipeline, tmp_path):
    path = real_data / "pocus/Pneu_from_article_rippey.mp4"
    assert pipeline.analyse(path, tmp_path).plan.covers == []


@pytest.mark.parametrize(
    "name",
    [
        "acuson_sequoia_rle_ybr.dcm",
        "esaote_ybr422_uncompressed.dcm",
        "philips_epiq7c_jpeglossless.dcm",
        "sonoque_jpeg_rgb.dcm",
    ],
)
def test_a_ruler_agrees_with_its_files_spacing(real_data, pipeline, tmp_path, name):
    with open_clip(real_data / "dicom" / name) as source:
        Image.fromarray(next(source.frames()).pixels).save(tmp_path / "export.png")
    read = pipeline.analyse(tmp_path / "export.png", tmp_path).plan.mm_per_px
    assert read == pytest.approx(source.mm_per_px, rel=0.01)
