"""Video files, as upright frames of one size in ordinary colours."""

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from typing import IO, Any

import av
import av.logging
import numpy as np
from av.video.reformatter import ColorPrimaries, ColorTrc, VideoReformatter

from inference.arrays import Picture
from inference.errors import UnreadableClip
from inference.media.readers import refusals
from inference.media.readers.containers import is_cut_off
from inference.media.readers.ffmpeg import decoded, opened, packets
from inference.media.readers.source import (
    ASSUMED_FPS,
    Frame,
    Source,
    check_length,
    check_size,
    square_pixels,
)

TIMED = ("mov", "matroska", "asf")
HDR = (ColorTrc.SMPTE2084, ColorTrc.ARIB_STD_B67)
ORDINARY = {"dst_color_trc": ColorTrc.GAMMA22, "dst_color_primaries": ColorPrimaries.BT709}


@dataclass
class _Track:
    """What a track's packets add up to."""

    stream: av.VideoStream
    count: int = 0
    first: float = math.inf
    last: float = -math.inf
    shown: list[tuple[int | None, bool]] = field(default_factory=list)  # time, and if a key frame

    def add(self, packet: Any) -> None:
        self.count += packet.size > 0
        if packet.size:
            self.shown.append((packet.pts, packet.is_keyframe))
        stamp = packet.pts if packet.pts is not None else packet.dts
        if stamp is not None and not packet.is_discard:
            self.first, self.last = min(self.first, stamp), max(self.last, stamp)
        check_length(self.count, max(self.last - self.first, 0) * float(self.stream.time_base or 0))

    def worth(self) -> tuple[bool, bool, int]:
        """A poster or a small preview may come before the clip itself."""
        return self.count > 0, self.count > 1, self.count * self.stream.width * self.stream.height


def read_video(file: IO[bytes]) -> Source:
    if is_cut_off(file):
        raise UnreadableClip(refusals.CUT_OFF)
    # Headers lie about length. Reading the packets without decoding them takes moments.
    with opened(file) as (container, streams):
        tracks = {stream.index: _Track(stream) for stream in streams}
        for packet in packets(container, streams):
            tracks[packet.stream.index].add(packet)
        track = max(tracks.values(), key=_Track.worth)
        if track.stream.width and track.stream.height:
            check_size(track.stream.width, track.stream.height)
        if not track.count:
            raise UnreadableClip(refusals.NO_PICTURE)
        is_untimed = container.format.name in ("h264", "hevc") or math.isinf(track.first)
        # Every pass shares the converter, whose tables for HDR take seconds to make.
        reading = file, streams.index(track.stream), VideoReformatter()
    return Source(
        partial(_frames, *reading),
        timing_assumed=track.count > 1 and is_untimed,
        seek=partial(_seek, *reading, track.shown),
    )


def _frames(file: IO[bytes], track: int, to_rgb: VideoReformatter) -> Iterator[Frame]:
    with opened(file) as (container, streams):
        stream = streams[track]
        usual_s = 1 / float(stream.guessed_rate or stream.average_rate or ASSUMED_FPS)
        aspect = float(stream.sample_aspect_ratio or 1)
        tick_s = float(stream.time_base or 0)
        # AVI stores no time of showing. FFmpeg's guesses are out of order where there are B-frames.
        by_decoding = container.format.name == "avi" and stream.codec_context.has_b_frames
        count, start_s, time_s, length_s, size = 0, None, 0.0, 0.0, None
        for count, frame in enumerate(decoded(container, stream), 1):
            check_size(frame.width, frame.height)
            width, height = size = size or (frame.width, frame.height)
            # A recorder under load lowers its resolution. Only turning the phone changes the shape.
            if not math.isclose(frame.width / frame.height, width / height, rel_tol=0.03):
                raise UnreadableClip(refusals.SIZE_CHANGES)
            stamp = frame.dts if by_decoding else frame.pts
            expected_s = time_s + length_s
            if stamp is not None and start_s is None:
                start_s = stamp * tick_s - expected_s
            told_s = expected_s if stamp is None or start_s is None else stamp * tick_s - start_s
            time_s = max(told_s, time_s + 0.001) if count > 1 else 0.0
            length_s = usual_s if by_decoding or frame.duration <= 0 else frame.duration * tick_s
            check_length(count, time_s + length_s - 1)
            yield Frame(_picture(frame, size, aspect, to_rgb), time_s, length_s)
        if not count:
            raise UnreadableClip(refusals.DAMAGED)


def _seek(
    file: IO[bytes],
    track: int,
    to_rgb: VideoReformatter,
    shown: list[tuple[int | None, bool]],
    number: int,
    count: int,
) -> Picture | None:
    """From the key frame before it. That is sure only if each packet is one frame, at its own time."""
    times = sorted({time for time, _ in shown if time is not None})
    with opened(file) as (container, streams), suppress(UnreadableClip):
        stream = streams[track]
        # Elsewhere times are guessed, or may start again midway.
        if not container.format.name.startswith(TIMED) or not len(times) == len(shown) == count:
            return None
        size, aspect = (stream.width, stream.height), float(stream.sample_aspect_ratio or 1)
        keys = (at for at, (time, key) in enumerate(shown) if key and (time or 0) <= times[number])
        for frame in decoded(container, stream, max(keys, default=0)):
            if frame.pts == times[number] and (frame.width, frame.height) == size:
                return _picture(frame, size, aspect, to_rgb)
            if frame.pts is None or frame.pts >= times[number]:
                break
    return None


def _picture(
    frame: av.VideoFrame, size: tuple[int, int], aspect: float, to_rgb: VideoReformatter
) -> Picture:
    colours: dict[str, Any] = ORDINARY if frame.color_trc in HDR else {}
    pixels = to_rgb.reformat(frame, *size, "rgb24", threads=1, **colours).to_ndarray()
    return _upright(square_pixels(pixels, aspect), frame)


def _upright(pixels: Picture, frame: av.VideoFrame) -> Picture:
    """Apply the display matrix, which can mirror as well as turn."""
    matrix = frame.side_data.get("DISPLAYMATRIX")
    if matrix is not None:
        a, b, _, c, d, *_ = np.frombuffer(bytes(matrix), np.int32).tolist()
        if abs(b) > abs(a):
            pixels, a, d = pixels.swapaxes(0, 1), c, b
        pixels = pixels[:: -1 if d < 0 else 1, :: -1 if a < 0 else 1]
    return np.ascontiguousarray(pixels)
