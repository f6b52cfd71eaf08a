"""Video files, through FFmpeg."""

import io
import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import IO, Any

import av
import av.logging
import numpy as np
from av.container import InputContainer
from av.stream import Disposition
from av.video.reformatter import VideoReformatter

from inference.arrays import Picture
from inference.errors import UnreadableClip
from inference.readers import refusals
from inference.readers.containers import is_cut_off
from inference.readers.source import (
    ASSUMED_FPS,
    MAX_SIDE_PX,
    Frame,
    Source,
    check_length,
    check_size,
    square_pixels,
)

VIDEO_FORMATS = "mov,avi,mpeg,mpegts,mpegvideo,m4v,h264,hevc,matroska,asf,gif,apng"
AUDIO_FORMATS = "mp3,wav,aac,ogg,flac,amr"  # Opened only to say what they are.
MAX_PIXELS = str((MAX_SIDE_PX + 64) ** 2)  # Decoders count their own padding.
# No other format and no protocol: a playlist must not make FFmpeg read other files.
OPTIONS = {
    "format_whitelist": f"{VIDEO_FORMATS},{AUDIO_FORMATS}",
    "protocol_whitelist": "none",
    "max_pixels": MAX_PIXELS,
}

# Demuxers skip over damage and only log it, so their log is how we learn of it.
av.logging.set_level(av.logging.ERROR)
av.logging.set_skip_repeated(False)


class _Nameless(io.RawIOBase):
    """FFmpeg takes hints from a file's name, and probes with seeks that may be out of range."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file = file
        file.seek(0)

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def read(self, size: int = -1) -> bytes:
        return self._file.read(size)

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        try:
            return self._file.seek(offset, whence)
        except (OSError, ValueError):
            return -1


def read_video(file: IO[bytes]) -> Source:
    if is_cut_off(file):
        raise UnreadableClip(refusals.CUT_OFF)
    # Headers lie about length. Reading the packets without decoding them takes moments.
    with _opened(file) as (container, stream):
        stamps: list[int] = []
        low, high = float("inf"), float("-inf")
        count = 0
        for packet in _packets(container, stream):
            count += packet.size > 0
            stamp = packet.pts if packet.pts is not None else packet.dts
            if stamp is not None and not packet.is_discard:
                stamps.append(stamp)
                low, high = min(low, stamp), max(high, stamp)
            check_length(count, max(high - low, 0) * float(stream.time_base or 0))
        if not count:
            raise UnreadableClip(refusals.NO_PICTURE)
        bare = container.format.name in ("h264", "hevc")
    return Source(partial(_frames, file), timing_assumed=count > 1 and (bare or not stamps))


@contextmanager
def _opened(file: IO[bytes]) -> Iterator[tuple[InputContainer, av.VideoStream]]:
    with av.logging.Capture() as log:
        try:
            container = av.open(_Nameless(file), "r", options=OPTIONS, metadata_errors="ignore")
        except (av.FFmpegError, ValueError):
            raise UnreadableClip(_why_unopened(log)) from None
    with container:
        cover_art = Disposition.attached_pic
        streams = [s for s in container.streams.video if not s.disposition & cover_art]
        if not streams:
            heard = container.streams.audio
            raise UnreadableClip(refusals.AUDIO_ONLY if heard else refusals.NO_PICTURE)
        stream = streams[0]
        if stream.codec_context is None:
            raise UnreadableClip(refusals.UNKNOWN_CODEC)
        if _too_large(log):
            raise UnreadableClip(refusals.TOO_MANY_PIXELS)
        if stream.width and stream.height:
            check_size(stream.width, stream.height)
        yield container, stream


def _too_large(log: list[tuple[int, str, str]]) -> bool:
    return any("Picture size" in text and " 0x0" not in text for *_, text in log)


def _why_unopened(log: list[tuple[int, str, str]]) -> str:
    if _too_large(log):
        return refusals.TOO_MANY_PIXELS
    recognised = log and not any("whitelist" in text for *_, text in log)
    return refusals.DAMAGED if recognised else refusals.NOT_A_CLIP


def _packets(container: InputContainer, stream: av.VideoStream) -> Iterator[Any]:
    packets = container.demux(stream)
    while True:
        with av.logging.Capture() as log:
            try:
                packet = next(packets, None)
            except (av.FFmpegError, IndexError):
                raise UnreadableClip(refusals.DAMAGED) from None
        if any("ended prematurely" in text for *_, text in log):
            raise UnreadableClip(refusals.CUT_OFF)
        if any(name == container.format.name for _, name, _ in log):
            raise UnreadableClip(refusals.DAMAGED)
        if packet is None:
            return
        if packet.is_corrupt:
            raise UnreadableClip(refusals.DAMAGED if next(packets).size else refusals.CUT_OFF)
        yield packet


def _decoded(container: InputContainer, stream: av.VideoStream) -> Iterator[av.VideoFrame]:
    stream.codec_context.options = {"err_detect": "crccheck+explode", "max_pixels": MAX_PIXELS}
    stream.codec_context.thread_count = 1
    for packet in _packets(container, stream):
        with av.logging.Capture() as log:
            try:
                frames = packet.decode()
            except av.FFmpegError:
                too_large = _too_large(log)
                raise UnreadableClip(
                    refusals.TOO_MANY_PIXELS if too_large else refusals.DAMAGED
                ) from None
        if any(frame.is_corrupt for frame in frames):
            raise UnreadableClip(refusals.DAMAGED)
        yield from frames


def _frames(file: IO[bytes]) -> Iterator[Frame]:
    with _opened(file) as (container, stream):
        usual_s = 1 / float(stream.guessed_rate or stream.average_rate or ASSUMED_FPS)
        aspect = float(stream.sample_aspect_ratio or 1)
        tick_s = float(stream.time_base or 0)
        # AVI stores no time of showing. FFmpeg's guesses are out of order where there are B-frames.
        by_decoding = container.format.name == "avi" and stream.codec_context.has_b_frames
        to_rgb = VideoReformatter()
        count, start_s, time_s, length_s, size = 0, None, 0.0, 0.0, None
        for count, frame in enumerate(_decoded(container, stream), 1):
            check_size(frame.width, frame.height)
            if size not in (None, (frame.width, frame.height)):
                raise UnreadableClip(refusals.SIZE_CHANGES)
            size = frame.width, frame.height
            stamp = frame.dts if by_decoding else frame.pts
            expected_s = time_s + length_s
            if stamp is not None and start_s is None:
                start_s = stamp * tick_s - expected_s
            told_s = expected_s if stamp is None or start_s is None else stamp * tick_s - start_s
            time_s = max(told_s, time_s + 0.001) if count > 1 else 0.0
            length_s = usual_s if by_decoding or frame.duration <= 0 else frame.duration * tick_s
            check_length(count, time_s + length_s - 1)
            pixels = to_rgb.reformat(frame, format="rgb24", threads=1).to_ndarray()
            yield Frame(_upright(square_pixels(pixels, aspect), frame), time_s, length_s)
        if not count:
            raise UnreadableClip(refusals.DAMAGED)


def _upright(pixels: Picture, frame: av.VideoFrame) -> Picture:
    """Apply the display matrix, which can mirror as well as turn."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is not None:
        a, b, _, c, d, *_ = np.frombuffer(bytes(matrix), np.int32).tolist()
        if abs(b) > abs(a):
            pixels, a, d = pixels.swapaxes(0, 1), c, b
        pixels = pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
    return np.ascontiguousarray(pixels)
