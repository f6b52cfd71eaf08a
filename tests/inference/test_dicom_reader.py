import io

import imagecodecs
import numpy as np
import pytest
from PIL import Image
from pydicom import Dataset, uid
from pydicom.encaps import encapsulate
from pydicom.pixels import convert_color_space

from inference.media.readers import open_clip, refusals
from tests.inference.test_video_reader import refusal
from tests.media import COLOURS, corner_colours, dicom, quadrants, read_all, saved, write_video


def encapsulated(syntax, parts, fragments=1, **tags):
    data = dicom(quadrants(), **tags)
    data.file_meta.TransferSyntaxUID = syntax
    data.PixelData = encapsulate(parts, fragments, has_bot=False)
    data["PixelData"].VR, data["PixelData"].is_undefined_length = "OB", True
    return data


def jpeg():
    Image.fromarray(quadrants()[0]).save(buffer := io.BytesIO(), "JPEG", quality=95, subsampling=1)
    return buffer.getvalue()


def compressed(syntax):
    data = dicom(quadrants())
    data.compress(syntax)
    return data


def ybr():
    data = dicom([convert_color_space(frame, "RGB", "YBR_FULL") for frame in quadrants()])
    data.PhotometricInterpretation = "YBR_FULL"
    return data


def with_syntax(syntax):
    data = dicom(quadrants())
    data.file_meta.TransferSyntaxUID = syntax
    return data


MAKERS = {
    "native": lambda: dicom(quadrants()),
    "implicit": lambda: with_syntax(uid.ImplicitVRLittleEndian),
    "deflated": lambda: with_syntax(uid.DeflatedExplicitVRLittleEndian),
    "retired class": lambda: dicom(quadrants(), SOPClassUID="1.2.840.10008.5.1.4.1.1.3"),
    "ybr": ybr,
    "rle": lambda: compressed(uid.RLELossless),
    "jpeg-ls": lambda: compressed(uid.JPEGLSLossless),
    "jpeg 2000": lambda: compressed(uid.JPEG2000Lossless),
    "jpeg": lambda: encapsulated(
        uid.JPEGBaseline8Bit, [jpeg()] * 6, PhotometricInterpretation="YBR_FULL_422"
    ),
    "jpeg in fragments": lambda: encapsulated(
        uid.JPEGBaseline8Bit, [jpeg()] * 6, 3, PhotometricInterpretation="YBR_FULL_422"
    ),
    "wrong count": lambda: dicom(quadrants(), NumberOfFrames=40),
}


@pytest.mark.parametrize("kind", MAKERS)
def test_frames_and_colours_are_right(tmp_path, kind):
    frames = read_all(saved(MAKERS[kind](), tmp_path / "IM0001"))
    assert len(frames) == 6
    assert np.abs(corner_colours(frames[-1].pixels) - COLOURS).max() < 6


@pytest.mark.parametrize("kind", MAKERS)
def test_a_cut_off_cine_is_refused(tmp_path, kind):
    path = saved(MAKERS[kind](), tmp_path / "a")
    path.write_bytes(path.read_bytes()[:-100])
    assert refusal(path) == refusals.CUT_OFF


def test_jpeg_xl(tmp_path):
    data = encapsulated(uid.JPEGBaseline8Bit, [imagecodecs.jpegxl_encode(quadrants()[0])] * 6)
    path = saved(data, tmp_path / "a")
    path.write_bytes(
        path.read_bytes().replace(
            b"\x16\x001.2.840.10008.1.2.4.50", b"\x18\x001.2.840.10008.1.2.4.110\0"
        )
    )
    assert (corner_colours(read_all(path)[5].pixels) == COLOURS).all()


def test_mpeg_4_in_dicom(tmp_path):
    video = write_video(tmp_path / "a.mp4", quadrants(9), fps=20).read_bytes()
    frames = read_all(saved(encapsulated(uid.MPEG4HP41, [video], 2), tmp_path / "a"))
    assert (len(frames), frames[-1].time_s) == (9, pytest.approx(0.4))


def test_a_file_with_no_preamble(tmp_path):
    data = dicom(quadrants())
    del data.file_meta
    data.save_as(tmp_path / "a", implicit_vr=True, little_endian=True)
    assert len(read_all(tmp_path / "a")) == 6


def test_deep_and_inverted_grey(tmp_path):
    tags = {"BitsStored": 12, "HighBit": 11, "PhotometricInterpretation": "MONOCHROME1"}
    data = dicom([np.full((40, 40), 1024, np.uint16)] * 2, **tags)
    assert (read_all(saved(data, tmp_path / "a"))[0].pixels == 255 - 64).all()


@pytest.mark.parametrize(
    ("tags", "times_ms", "assumed"),
    [
        ({"FrameTimeVector": [0, 20, 70], "FrameTime": 33}, [0, 20, 90], False),
        ({"FrameTime": 50, "CineRate": 10}, [0, 50, 100], False),
        ({"FrameTime": 0, "CineRate": 10}, [0, 100, 200], False),
        ({}, [0, 100 / 3, 200 / 3], True),
    ],
)
def test_timing(tmp_path, tags, times_ms, assumed):
    with open_clip(saved(dicom(quadrants(3), **tags), tmp_path / "a")) as source:
        assert [1000 * frame.time_s for frame in source.frames()] == pytest.approx(times_ms)
        assert source.timing_assumed == assumed


def region(form, left, right):
    part = Dataset()
    part.RegionSpatialFormat, part.PhysicalUnitsYDirection = form, 3
    part.RegionLocationMinX0, part.RegionLocationMaxX1, part.RegionLocationMaxY1 = left, right, 60
    part.PhysicalDeltaX, part.PhysicalDeltaY = 0.04, 0.02
    return part


@pytest.mark.parametrize(
    ("regions", "several"),
    [
        ([(1, 0, 90), (1, 20, 50)], False),
        ([(1, 0, 40), (1, 41, 90)], True),
        ([(1, 0, 90), (2, 0, 90)], True),
    ],
)
def test_spacing_and_panels(tmp_path, regions, several):
    data = dicom(quadrants(), SequenceOfUltrasoundRegions=[region(*each) for each in regions])
    with open_clip(saved(data, tmp_path / "a")) as source:
        assert (source.mm_per_px, source.several_panels) == (pytest.approx(0.2), several)
        assert next(source.frames()).pixels.shape == (64, 192, 3)


def test_refusals(tmp_path):
    report = dicom(quadrants(), SOPClassUID=uid.ComprehensiveSRStorage)
    del report.PixelData, report.Rows
    assert refusal(saved(report, tmp_path / "a")) == refusals.NON_IMAGE_DICOM
    assert (
        refusal(saved(dicom(quadrants(), Modality="CT"), tmp_path / "a")) == refusals.NOT_ULTRASOUND
    )
    assert (
        refusal(saved(dicom(quadrants(), Rows=65535), tmp_path / "a")) == refusals.TOO_MANY_PIXELS
    )
    assert refusal(saved(dicom(quadrants(), FrameTime=60_000), tmp_path / "a")) == refusals.TOO_LONG
    path = saved(dicom(quadrants(), ICCProfile=b"ours"), tmp_path / "a")
    path.write_bytes(path.read_bytes().replace(b"\x04\x00\x00\x00ours", b"\xf0\xff\xff\xf0ours"))
    assert refusal(path) == refusals.OVERSIZED_HEADER
