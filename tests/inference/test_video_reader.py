import struct

import av
import numpy as np
import pytest
from PIL import Image

from inference.errors import UnreadableClip
from inference.media.encode import ClipWriter
from inference.media.readers import Frame, open_clip, refusals
from inference.media.readers.replay import replayed
from tests.media import COLOURS, corner_colours, lung_pictures, quadrants, read_all, write_video

FORMATS = [
    ("mp4", "libx264", {}),
    ("mp4", "libx264", {"muxer": {"movflags": "faststart"}}),
    ("mp4", "libx265", {"x265-params": "log-level=none"}),
    ("mp4", "libx265", {"pix_fmt": "yuv420p10le", "x265-params": "log-level=none"}),
    ("mov", "mpeg4", {}),
    ("avi", "mjpeg", {"pix_fmt": "yuvj420p"}),
    ("avi", "libx264", {}),
    ("avi", "msmpeg4", {}),
    ("mpeg", "mpeg1video", {}),
    ("mpegts", "mpeg2video", {}),
    ("webm", "libvpx-vp9", {}),
    ("matroska", "libx264", {}),
    ("asf", "wmv2", {}),
    ("gif", "gif", {"pix_fmt": "rgb8"}),
]


def refusal(path):
    with pytest.raises(UnreadableClip) as error:
        read_all(path)
    return str(error.value)


@pytest.mark.parametrize(("form", "codec", "options"), FORMATS)
def test_every_format_is_read_by_content(tmp_path, form, codec, options):
    frames = read_all(
        write_video(tmp_path / "clip.txt", quadrants(12), codec, form=form, **options)
    )
    assert [frame.time_s for frame in frames] == pytest.approx(np.arange(12) / 25, abs=0.002)
    assert np.abs(corner_colours(frames[-1].pixels) - COLOURS).max() < (64 if form == "gif" else 8)


@pytest.mark.parametrize(("form", "codec", "options"), FORMATS)
def test_a_cut_off_file_is_never_passed_off_as_whole(tmp_path, form, codec, options):
    pictures = [np.dstack([p[:160, :160]] * 3) for p in lung_pictures()[1]]
    path = write_video(tmp_path / "clip", pictures, codec, form=form, **options)
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 2 // 3 | 1])
    # A program stream states no length, so only its broken last picture can tell.
    assert refusal(path) in (refusals.CUT_OFF, *[refusals.DAMAGED] * (form == "mpeg"))


@pytest.mark.parametrize("form", ["mp4", "matroska", "avi"])
def test_a_hole_in_the_middle_is_refused(tmp_path, form):
    pictures = [p[:160, :160].copy() for p in lung_pictures()[1]]
    path = write_video(tmp_path / "clip", pictures, form=form, crf="10")
    data = bytearray(path.read_bytes())
    data[len(data) // 2 : len(data) * 2 // 3] = bytes(len(data) * 2 // 3 - len(data) // 2)
    path.write_bytes(data)
    assert refusal(path) == refusals.DAMAGED


@pytest.mark.parametrize(
    ("matrix", "expected"),
    [
        ((0, 1, -1, 0), np.rot90(COLOURS, -1)),  # a phone held upright
        ((-1, 0, 0, -1), np.rot90(COLOURS, 2)),
        ((0, -1, 1, 0), np.rot90(COLOURS, 1)),
        ((-1, 0, 0, 1), COLOURS[:, ::-1]),
    ],
)
def test_the_display_matrix_is_applied(tmp_path, matrix, expected):
    path = write_video(tmp_path / "clip.mp4", quadrants())
    data, (a, b, c, d) = bytearray(path.read_bytes()), [value << 16 for value in matrix]
    struct.pack_into(">5i", data, data.index(b"tkhd") + 44, a, b, 0, c, d)
    path.write_bytes(data)
    assert np.abs(corner_colours(read_all(path)[0].pixels) - expected).max() < 8


def test_pixels_are_made_square(tmp_path):
    path = write_video(tmp_path / "clip.mp4", quadrants(), **{"x264-params": "sar=4/3"})
    assert read_all(path)[0].pixels.shape == (64, 128, 3)


def test_high_definition_colour_and_full_range_are_honoured(tmp_path):
    with av.open(str(path := tmp_path / "clip.mp4"), "w") as container:
        stream = container.add_stream("libx264", rate=25, width=96, height=64)
        stream.codec_context.colorspace, stream.codec_context.color_range = 1, 2
        frame = av.VideoFrame.from_ndarray(quadrants()[0], "rgb24")
        container.mux(
            stream.encode(
                frame.reformat(format="yuv420p", dst_colorspace="ITU709", dst_color_range="JPEG")
            )
        )
        container.mux(stream.encode())
    assert np.abs(corner_colours(read_all(path)[0].pixels) - COLOURS).max() < 5


def test_a_wrong_frame_count_in_the_header_is_ignored(tmp_path):
    path = write_video(tmp_path / "clip.avi", quadrants(7), "mpeg4")
    data = bytearray(path.read_bytes())
    struct.pack_into("<I", data, data.index(b"avih") + 24, 99_999)
    struct.pack_into("<I", data, data.index(b"strh") + 40, 99_999)
    path.write_bytes(data)
    assert len(read_all(path)) == 7


def test_variable_times_and_odd_sizes_survive_our_own_encode(tmp_path):
    times = [0, 0.033, 0.05, 0.4, 0.417, 1.2]
    with ClipWriter(tmp_path / "clip.mp4", 97, 65) as writer:
        for time_s, pixels in zip(times, quadrants(6, 97, 65), strict=True):
            writer.write(Frame(pixels, time_s, 0.25))
    frames = read_all(tmp_path / "clip.mp4")
    assert [frame.time_s for frame in frames] == pytest.approx(times, abs=1e-4)
    assert frames[-1].length_s == pytest.approx(0.25)
    assert frames[0].pixels.shape == (66, 98, 3)
    assert np.abs(corner_colours(frames[0].pixels) - COLOURS).max() < 5


def test_a_photo_is_turned_by_its_exif(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(quadrants()[0]).save(tmp_path / "a", "JPEG", exif=exif, quality=95)
    (frame,) = read_all(tmp_path / "a")
    assert np.abs(corner_colours(frame.pixels) - np.rot90(COLOURS, -1)).max() < 8


def test_a_16_bit_png_is_scaled_and_not_clipped(tmp_path):
    Image.fromarray(np.full((40, 40), 0x4000, np.uint16)).save(tmp_path / "a", "PNG")
    assert (read_all(tmp_path / "a")[0].pixels == 64).all()


@pytest.mark.parametrize("form", ["PNG", "JPEG"])
def test_a_cut_off_still_is_refused(tmp_path, form):
    Image.fromarray(lung_pictures()[1][0]).save(path := tmp_path / "a", form)
    path.write_bytes(path.read_bytes()[:-800])
    assert refusal(path) == refusals.CUT_OFF


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", refusals.EMPTY),
        (b"Dear doctor,\n" * 50, refusals.NOT_A_CLIP),
        (b"%PDF-1.7\n" + bytes(900), refusals.NOT_A_CLIP),
        (b"#EXTM3U\n#EXT-X-TARGETDURATION:1\n#EXTINF:1,\nother.mp4\n", refusals.PLAYLIST),
        (b"ffconcat version 1.0\nfile other.mp4\n", refusals.PLAYLIST),
    ],
)
def test_what_is_no_clip_gets_its_own_message(tmp_path, content, message):
    write_video(tmp_path / "other.mp4", quadrants())
    (tmp_path / "a.mp4").write_bytes(content)
    assert refusal(tmp_path / "a.mp4") == message


@pytest.mark.parametrize(("form", "codec"), [("mp4", "aac"), ("wav", "pcm_s16le")])
def test_sound_alone_is_named(tmp_path, form, codec):
    with av.open(str(tmp_path / "a"), "w", format=form) as container:
        stream = container.add_stream(codec, rate=8000, layout="mono")
        sound = av.AudioFrame.from_ndarray(np.zeros((1, 8000), np.int16), "s16", "mono")
        sound.sample_rate = 8000
        container.mux([*stream.encode(sound), *stream.encode()])
    assert refusal(tmp_path / "a") == refusals.AUDIO_ONLY


def test_limits_are_refused_before_any_frame_is_decoded(tmp_path):
    with (tmp_path / "big").open("wb") as file:
        file.truncate(2**30 + 1)
    write_video(tmp_path / "long.mp4", quadrants(2), times_ms=[0, 181_000])
    write_video(tmp_path / "wide.mp4", quadrants(1, 4200, 64))
    Image.new("1", (20_000, 20_000)).save(tmp_path / "bomb.png")
    expected = {
        "big": refusals.TOO_BIG,
        "long.mp4": refusals.TOO_LONG,
        "wide.mp4": refusals.TOO_MANY_PIXELS,
        "bomb.png": refusals.TOO_MANY_PIXELS,
        "absent": refusals.MISSING,
    }
    for name, message in expected.items():
        with pytest.raises(UnreadableClip) as error, open_clip(tmp_path / name):
            pass
        assert str(error.value) == message


def test_three_minutes_exactly_is_within_the_limit(tmp_path):
    assert len(read_all(write_video(tmp_path / "a.mp4", quadrants(180), fps=1))) == 180


def test_a_clip_too_long_to_keep_is_decoded_again(tmp_path, monkeypatch):
    monkeypatch.setattr("inference.media.readers.replay.CACHE_BYTES", 3 * 96 * 64 * 3)
    with open_clip(write_video(tmp_path / "a.mp4", quadrants(5))) as source:
        again = replayed(source)
        first, second = list(again.frames()), list(again.frames())
    assert len(first) == len(second) == 5
    assert first[0] is not second[0]
