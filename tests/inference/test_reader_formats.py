"""Awkward but valid files, made from simulated lung, read as the same pictures."""

import io
import zlib
from fractions import Fraction

import av
import numpy as np
import pytest
from PIL import Image
from pydicom import uid
from pydicom.encaps import encapsulate

from inference.media.readers import open_clip, refusals
from tests.inference.test_video_reader import refusal
from tests.media import dicom, quadrants, read_all, saved, screen_frames, write_video, zipped


@pytest.fixture(scope="module")
def screens():
    return [frame[::2, ::2].copy() for frame in screen_frames(count=15)[1]]


def assert_shows(path, pictures, within=2.5):
    frames = read_all(path)
    assert len(frames) == len(pictures)
    for frame, picture in zip(frames, pictures, strict=True):
        assert np.abs(frame.pixels - picture.astype(int)).mean() < within


def ybr(picture):
    return np.array(Image.fromarray(picture).convert("YCbCr"))


@pytest.mark.parametrize("form", ["BMP", "TIFF", "WEBP", "AVIF", "HEIF"])
def test_stills(tmp_path, screens, form):
    Image.fromarray(screens[0]).save(path := tmp_path / "a", form)
    assert_shows(path, screens[:1], within=4)
    path.write_bytes(path.read_bytes()[:-300])
    assert refusal(path) == refusals.CUT_OFF


def test_a_tiled_heic_is_read_whole(tmp_path, screens):
    Image.fromarray(screens[0]).save(path := tmp_path / "a", "HEIF", tile_size=128, quality=90)
    assert b"grid" in path.read_bytes()
    assert_shows(path, screens[:1])


@pytest.mark.parametrize(("form", "length_s"), [("WEBP", 0.05), ("TIFF", 1 / 30)])
def test_a_picture_of_many_frames_is_a_clip(tmp_path, screens, form, length_s):
    first, *rest = map(Image.fromarray, screens[:4])
    first.save(path := tmp_path / "a", form, append_images=rest, duration=50, lossless=True)
    assert_shows(path, screens[:4], within=0.01)
    with open_clip(path) as source:
        assert list(source.frames())[3].time_s == pytest.approx(3 * length_s)
        assert source.timing_assumed == (form == "TIFF")


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("compression", ["raw", "tiff_lzw"])
def test_a_cut_off_tiff_stack_is_never_passed_off_as_whole(tmp_path, screens, compression):
    first, *rest = (Image.fromarray(picture[90:122, 150:182, 1]) for picture in screens[:3])
    first.save(path := tmp_path / "a", "TIFF", append_images=rest, compression=compression)
    whole = path.read_bytes()
    for length in range(20, len(whole) - 40, 7):
        path.write_bytes(whole[:length])
        assert refusal(path) in (refusals.CUT_OFF, refusals.DAMAGED)


def test_a_tiff_may_have_a_thumbnail_but_no_other_picture(tmp_path, screens):
    whole, small = Image.fromarray(screens[0]), Image.fromarray(quadrants()[0])
    whole.save(path := tmp_path / "a", "TIFF", append_images=[small])
    assert refusal(path) == refusals.UNLIKE_PAGES
    small.encoderinfo = {"tiffinfo": {254: 1}}
    whole.save(path, "TIFF", append_images=[small])
    assert_shows(path, screens[:1])


def test_a_zip_is_named(tmp_path):
    (tmp_path / "a.mp4").write_bytes(zipped({"study/capture.mp4": b"clip"}))
    assert refusal(tmp_path / "a.mp4") == refusals.ZIP


@pytest.mark.parametrize("form", ["mp4", "matroska"])
@pytest.mark.parametrize(("count", "size"), [(1, (640, 480)), (15, (48, 32))])
def test_a_poster_or_preview_track_is_passed_over(tmp_path, screens, form, count, size):
    with av.open(str(path := tmp_path / "a"), "w", format=form) as container:
        tracks = [
            (container.add_stream("libx264", 25, width=width, height=height), pictures)
            for (width, height), pictures in ((size, quadrants(count)), ((320, 240), screens))
        ]
        for stream, pictures in tracks:
            for picture in pictures:
                container.mux(stream.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
            container.mux(stream.encode())
    assert_shows(path, screens, within=4)


@pytest.mark.parametrize("form", ["mp4", "matroska", "mpegts"])
@pytest.mark.parametrize(
    ("codec", "options"),
    [
        ("libx264", {"x264-params": "open-gop=1:keyint=14:min-keyint=14:b-adapt=0:scenecut=0"}),
        ("libx265", {"x265-params": "log-level=none:keyint=14:b-adapt=0:scenecut=0:pools=1"}),
        ("mpeg2video", {"g": "14", "bf": "2", "qmax": "3", "sc_threshold": "1000000000"}),
    ],
)
def test_a_trim_that_starts_on_an_open_group_plays(tmp_path, screens, form, codec, options):
    pictures = [picture[60:156, 100:228].copy() for picture in screens * 3]
    whole = write_video(tmp_path / "whole", pictures, codec, form=form, **options)
    with av.open(str(whole)) as source, av.open(str(tmp_path / "a"), "w", format=form) as target:
        stream = target.add_stream_from_template(source.streams.video[0])
        packets = [packet for packet in source.demux(video=0) if packet.size]
        key = [at for at, packet in enumerate(packets) if packet.is_keyframe][1]
        assert packets[key + 1].pts < packets[key].pts  # It leans on the group before.
        shown = sum(packet.pts >= packets[key].pts for packet in packets)
        for packet in packets[key:]:
            packet.stream = stream
            target.mux(packet)
    assert_shows(tmp_path / "a", pictures[-shown:], within=6)


def in_two_sizes(path, screens, size):
    with av.open(str(path), "w", format="webm") as container:
        stream = container.add_stream("libvpx", rate=25, width=320, height=240)
        for indices, (width, height) in ((range(3), (320, 240)), (range(3, 6), size)):
            coder = av.CodecContext.create("libvpx", "w")
            coder.width, coder.height, coder.pix_fmt = width, height, "yuv420p"
            coder.time_base, coder.bit_rate = Fraction(1, 25), 2_000_000
            for index in indices:
                frame = av.VideoFrame.from_ndarray(screens[index], "rgb24")
                frame.pts = index
                for packet in coder.encode(frame):
                    packet.stream = stream
                    container.mux(packet)
    return path


def test_a_drop_in_resolution_is_scaled_but_a_turn_is_refused(tmp_path, screens):
    assert_shows(in_two_sizes(tmp_path / "a", screens, (240, 180)), screens[:6], within=5)
    assert refusal(in_two_sizes(tmp_path / "a", screens, (240, 320))) == refusals.SIZE_CHANGES


def perceptual_quantiser(nits):
    level = (nits / 10_000) ** (2610 / 16384)
    return ((107 + 2413 * level) / (128 + 2392 * level)) ** (2523 / 32)


def hybrid_log_gamma(nits):
    light = (nits / 1000) ** (1 / 1.2)
    upper = 0.17883277 * np.log(np.maximum(12 * light - 0.28466892, 1e-9)) + 0.55991073
    return np.where(light < 1 / 12, np.sqrt(3 * light), upper)


@pytest.mark.parametrize(
    ("transfer", "curve"), [(16, perceptual_quantiser), (18, hybrid_log_gamma)]
)
def test_hdr_gets_its_ordinary_grey_levels(tmp_path, screens, transfer, curve):
    def tag(container, stream):
        codec = stream.codec_context
        codec.color_primaries, codec.colorspace, codec.color_trc = 9, 9, transfer

    greys = [np.dstack([picture[..., 1]] * 3) for picture in screens[:2]]
    signals = [(255 * curve(203 * (grey / 255) ** 2.2)).round().astype(np.uint8) for grey in greys]
    path = write_video(tmp_path / "a.mov", signals, setup=tag, pix_fmt="yuv420p10le", crf="1")
    brightest = greys[0] > 150
    assert np.abs(read_all(path)[0].pixels - greys[0].astype(int))[brightest].mean() < 4


def as_jpeg(pictures, subsampling, **tags):
    data, parts = dicom(pictures, **tags), []
    for picture in pictures:
        Image.fromarray(picture).save(
            part := io.BytesIO(), "JPEG", quality=95, subsampling=subsampling
        )
        parts.append(part.getvalue()[:2] + part.getvalue()[20:])  # without its JFIF marker
    data.file_meta.TransferSyntaxUID = uid.JPEGBaseline8Bit
    data.PixelData = encapsulate(parts)
    data["PixelData"].VR, data["PixelData"].is_undefined_length = "OB", True
    return data


def with_bytes(pictures, content, **tags):
    return dicom(pictures, PixelData=content, **tags)


def packed_422(pictures):
    pairs = np.stack([ybr(picture) for picture in pictures]).reshape(-1, 6)
    content = pairs[:, [0, 3, 1, 2]].tobytes()
    return with_bytes(pictures, content, PhotometricInterpretation="YBR_FULL_422")


def deflated(pictures):
    data = dicom(pictures)
    data.file_meta.TransferSyntaxUID = uid.DeflatedExplicitVRLittleEndian
    return data


CINES = {
    "jpeg called rgb": lambda p: as_jpeg(p, "4:2:2"),
    "full jpeg called rgb": lambda p: as_jpeg(p, "4:4:4"),
    "jpeg called planar": lambda p: as_jpeg(
        p, "4:2:2", PhotometricInterpretation="YBR_FULL_422", PlanarConfiguration=1
    ),
    "ybr called rgb": lambda p: dicom([ybr(picture) for picture in p]),
    "rgb called ybr": lambda p: dicom(p, PhotometricInterpretation="YBR_FULL"),
    "rgb called 422": lambda p: dicom(p, PhotometricInterpretation="YBR_FULL_422"),
    "ybr called 422": lambda p: dicom(list(map(ybr, p)), PhotometricInterpretation="YBR_FULL_422"),
    "422": packed_422,
    "deflated": deflated,
    "a little padding": lambda p: with_bytes(p, np.stack(p).tobytes() + bytes(510)),
    "frames of padding": lambda p: with_bytes(p, np.stack(p).tobytes() + bytes(2**19)),
    "each frame padded": lambda p: with_bytes(p, b"".join(each.tobytes() + b"\0" for each in p)),
    "too few frames stated": lambda p: dicom(p, NumberOfFrames=2),
}


@pytest.mark.parametrize("kind", CINES)
def test_dicom_cines(tmp_path, screens, kind):
    odd = kind == "each frame padded"
    pictures = [picture[odd:, odd:].copy() for picture in screens[:4]]
    assert_shows(path := saved(CINES[kind](pictures), tmp_path / "a"), pictures)
    path.write_bytes(path.read_bytes()[:-100])
    assert refusal(path) == refusals.CUT_OFF


def test_a_colourful_jpeg_is_known_by_its_subsampling(tmp_path):
    assert_shows(saved(as_jpeg(quadrants(), "4:2:2"), tmp_path / "a"), quadrants(), within=4)


@pytest.mark.parametrize("tint", [(1, 0.8, 0.45), (0.4, 0.7, 1), (0.5, 1, 1)])
def test_a_bright_tinted_scan_keeps_its_colours(tmp_path, screens, tint):
    tinted = [((p[80:160, 120:200] // 2 + 120) * tint).astype(np.uint8) for p in screens[:2]]
    assert_shows(saved(dicom(tinted), tmp_path / "a"), tinted, within=0.01)


def test_inflating_stops_at_the_limit(tmp_path, screens, monkeypatch):
    monkeypatch.setattr("inference.media.readers.dicom.MAX_BYTES", 2**20)
    content = saved(deflated(screens[:1]), path := tmp_path / "a").read_bytes()
    meta_end = 144 + int.from_bytes(content[140:144], "little")
    path.write_bytes(content[:meta_end] + zlib.compress(bytes(2**24), wbits=-15))
    assert refusal(path) == refusals.INFLATES_TOO_BIG
