"""Damaged copies of generated files give a refusal or sound frames: never a crash or a hang."""

import faulthandler
import os

import numpy as np
import pytest
from PIL import Image

from inference.errors import UnreadableClip
from inference.media.readers import refusals
from tests.inference.test_dicom_reader import MAKERS
from tests.inference.test_video_reader import FORMATS
from tests.media import lung_pictures, read_all, saved, write_video

COPIES = int(os.environ.get("LUSWEB_FUZZ_COPIES", "60"))
MESSAGES = {value for name, value in vars(refusals).items() if name.isupper()}


def damaged(data, rng):
    data = bytearray(data)
    for _ in range(rng.integers(1, 6)):
        # Headers are small and are where parsers go wrong, so half the blows land there.
        at = int(rng.integers(min(len(data), 900) if rng.random() < 0.5 else len(data)))
        size = int(rng.choice([1, 2, 4, 60]))
        blows = [rng.bytes(size), b"\xff" * size, bytes(size), b"", bytes(data[at : at + size]) * 2]
        data[at : at + size] = blows[rng.choice(5, p=[0.4, 0.2, 0.2, 0.1, 0.1])]
    return data[: rng.integers(1, len(data))] if rng.random() < 0.1 else data


def original(kind, path):
    pictures = [np.dstack([picture[40:104, 90:186]] * 3) for picture in lung_pictures()[1][:6]]
    if isinstance(kind, tuple):
        return write_video(path, pictures, kind[1], form=kind[0], **kind[2])
    if kind in MAKERS:
        data = MAKERS[kind]()
        data.SOPInstanceUID = "1.2.3"
        return saved(data, path)
    Image.fromarray(pictures[0]).save(path, kind)
    return path


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "kind",
    [*FORMATS, *MAKERS, "PNG", "JPEG", "BMP", "TIFF", "WEBP", "HEIF"],
    ids=lambda kind: str(kind)[:24],
)
def test_damage_gives_a_refusal_or_sound_frames(tmp_path, kind):
    data, refused = original(kind, path := tmp_path / "file").read_bytes(), 0
    faulthandler.dump_traceback_later(60 + COPIES, exit=True)
    try:
        for seed in range(COPIES):
            path.write_bytes(damaged(data, np.random.default_rng(seed)))
            try:
                frames = read_all(path)
            except UnreadableClip as error:
                assert str(error) in MESSAGES, seed
                refused += 1
                continue
            assert frames[0].time_s == 0 and (np.diff([f.time_s for f in frames]) > 0).all(), seed
            assert {(f.pixels.shape[2:], f.pixels.dtype.name) for f in frames} == {
                ((3,), "uint8")
            }, seed
            assert len({frame.pixels.shape for frame in frames}) == 1, seed
    finally:
        faulthandler.cancel_dump_traceback_later()
    assert refused
