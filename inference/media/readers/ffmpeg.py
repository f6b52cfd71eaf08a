"""Open, demux and decode with FFmpeg, and refuse whatever it finds damaged."""

import io
import itertools
import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, Any

import av
import av.logging
from av.container import InputContainer
from av.stream import Disposition

from inference.errors import UnreadableClip
from inference.media.readers import refusals
from inference.media.readers.source import MAX_SIDE_PX

VIDEO_FORMATS = "mov,avi,mpeg,mpegts,mpegvideo,m4v,h264,hevc,matroska,asf,gif,apng"
AUDIO_FORMATS = "mp3,wav,aac,ogg,flac,amr"  # Opened only to say what they are.
MAX_PIXELS = str((MAX_SIDE_PX + 64) ** 2)  # Decoders count their own padding.
# No other format and no protocol: a playlist must not make FFmpeg read other files.
OPTIONS = {
    "format_whitelist": f"{VIDEO_FORMATS},{AUDIO_FORMATS}",
    "protocol_whitelist": "none",
    "max_pixels": MAX_PIXELS,
}

# A trim that starts on an open group of pictures is told to forget frames that it never had.
AFTER_A_TRIM = ("mmco: unref short failure", "co located POCs unavailable", "number of reference")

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


@contextmanager
def opened(file: IO[bytes]) -> Iterator[tuple[InputContainer, list[av.VideoStream]]]:
    """The container, and its tracks of pictures that can be decoded."""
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
        if not (streams := [stream for stream in streams if stream.codec_context is not None]):
            raise UnreadableClip(refusals.UNKNOWN_CODEC)
        if _too_large(log):
            raise UnreadableClip(refusals.TOO_MANY_PIXELS)
        yield container, streams


def _too_large(log: list[tuple[int, str, str]]) -> bool:
    return any("Picture size" in text and " 0x0" not in text for *_, text in log)


def _why_unopened(log: list[tuple[int, str, str]]) -> str:
    if _too_large(log):
        return refusals.TOO_MANY_PIXELS
    recognised = log and not any("whitelist" in text for *_, text in log)
    return refusals.DAMAGED if recognised else refusals.NOT_A_CLIP


def packets(container: InputContainer, streams: list[av.VideoStream]) -> Iterator[Any]:
    demuxed = container.demux(streams)
    while True:
        with av.logging.Capture() as log:
            try:
                packet = next(demuxed, None)
            except (av.FFmpegError, IndexError):
                raise UnreadableClip(refusals.DAMAGED) from None
        if any("ended prematurely" in text for *_, text in log):
            raise UnreadableClip(refusals.CUT_OFF)
        if any(name == container.format.name for _, name, _ in log):
            raise UnreadableClip(refusals.DAMAGED)
        if packet is None:
            return
        if packet.is_corrupt:
            raise UnreadableClip(refusals.DAMAGED if next(demuxed).size else refusals.CUT_OFF)
        yield packet


def decoded(
    container: InputContainer, stream: av.VideoStream, first_packet: int = 0
) -> Iterator[av.VideoFrame]:
    # H.264's decoder would also give up at the start of a trim, so its log is judged instead.
    is_h264 = stream.codec_context.name == "h264"
    checks = "crccheck" if is_h264 else "crccheck+explode"
    stream.codec_context.options = {"err_detect": checks, "max_pixels": MAX_PIXELS}
    stream.codec_context.thread_count = 1
    for packet in itertools.islice(packets(container, [stream]), first_packet, None):
        with av.logging.Capture() as log:
            try:
                frames = packet.decode()
            except av.FFmpegError:
                too_large = _too_large(log)
                raise UnreadableClip(
                    refusals.TOO_MANY_PIXELS if too_large else refusals.DAMAGED
                ) from None
        complains = is_h264 and any(not text.startswith(AFTER_A_TRIM) for *_, text in log)
        if complains or any(frame.is_corrupt for frame in frames):
            raise UnreadableClip(refusals.DAMAGED)
        yield from frames
