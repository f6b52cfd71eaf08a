"""One frame of a clip, found without decoding all that come before it."""

import numpy as np
import pytest
from pydicom.encaps import encapsulate, generate_frames
from pydicom.uid import JPEGLSLossless, RLELossless

from inference.media.readers import open_clip
from tests.inference.test_video_reader import FORMATS
from tests.media import dicom, saved, write_video

COUNT = 14
PICTURES = [
    np.roll(np.random.default_rng(0).integers(0, 255, (48, 64, 3), np.uint8), 2 * step, 1)
    for step in range(COUNT)
]
OPEN_GROUPS = {"x264-params": "open-gop=1:bframes=3:b-adapt=0:scenecut=0"}


def check(path):
    """Returns how many frames were found by the short way."""
    with open_clip(path) as source:
        frames = [frame.pixels for frame in source.frames()]
        for number, pixels in enumerate(frames):
            assert np.array_equal(source.picture(number, len(frames)), pixels), number
        return sum(source.seek(number, len(frames)) is not None for number in range(len(frames)))


@pytest.mark.parametrize(("form", "codec", "options"), [*FORMATS, ("mp4", "libx264", OPEN_GROUPS)])
def test_it_is_the_frame_that_a_whole_reading_gives(tmp_path, form, codec, options):
    found = check(write_video(tmp_path / "clip", PICTURES, codec, form=form, g="4", **options))
    if form in ("mp4", "mov", "matroska", "webm") and options != OPEN_GROUPS:
        assert found == COUNT


@pytest.mark.parametrize(
    ("syntax", "fragments"), [(None, 1), (RLELossless, 1), (JPEGLSLossless, 1), (JPEGLSLossless, 3)]
)
def test_so_is_a_cines(tmp_path, syntax, fragments):
    cine = dicom(PICTURES, FrameTime=40)
    if syntax:
        cine.compress(syntax)
        frames = list(generate_frames(cine.PixelData, number_of_frames=COUNT))
        cine.PixelData = encapsulate(frames, fragments, has_bot=False)
    assert check(saved(cine, tmp_path / "cine.dcm")) == COUNT


def test_a_trimmed_clip_is_counted_from_its_first_shown_frame(tmp_path):
    times_ms = [40 * (number - 3) for number in range(COUNT)]
    check(path := write_video(tmp_path / "clip.mp4", PICTURES, times_ms=times_ms, g="5"))
    with open_clip(path) as source:
        assert len(list(source.frames())) == COUNT - 3
