"""Write H.264 that every browser plays, with the frames' true times and nothing from the source."""

from fractions import Fraction
from pathlib import Path
from types import TracebackType
from typing import Any

import av
import cv2

from inference.media.readers import Frame

CLOCK = 90_000
STILL_S = 1.0
# Short groups and no B-frames, so that stepping and seeking are quick and exact.
X264 = {"g": "25", "bf": "0"}
# With two threads of its own, it encodes while its caller goes on to the next frame.
X264 |= {"threads": "2"}
# Speckle gains little from a wide search for motion, and a fixed quantiser treats all tissue alike.
X264 |= {"preset": "ultrafast", "qp": "20"}
# These tools, which that preset leaves out, cost little time and save bytes. Speckle changes too
# fast for a much finer key frame to pay.
X264 |= {"x264-params": "cabac=1:8x8dct=1:partitions=i8x8:subme=1:deblock=0,0:ipratio=1.1"}
BT601, BT709, SRGB, LIMITED = 6, 1, 13, 1  # FFmpeg's numbers for what OpenCV's conversion makes


class ClipWriter:
    """An odd width or height gains a black last column or row, which H.264 needs."""

    def __init__(self, path: Path, width: int, height: int) -> None:
        options = {"movflags": "+faststart", "fflags": "+bitexact"}
        self._container = av.open(str(path), "w", format="mp4", container_options=options)
        self._stream = self._container.add_stream("libx264", rate=30, options=X264)
        self._padding = height % 2, width % 2
        codec = self._stream.codec_context
        codec.width, codec.height = width + width % 2, height + height % 2
        codec.pix_fmt = "yuv420p"
        codec.time_base = self._stream.time_base = Fraction(1, CLOCK)
        codec.colorspace, codec.color_range = BT601, LIMITED
        codec.color_primaries, codec.color_trc = BT709, SRGB
        self._lengths: dict[int, int] = {}

    def write(self, frame: Frame) -> None:
        pixels, (rows, columns) = frame.pixels, self._padding
        if rows or columns:
            pixels = cv2.copyMakeBorder(pixels, 0, rows, 0, columns, cv2.BORDER_CONSTANT)
        planes: Any = cv2.cvtColor(pixels, cv2.COLOR_RGB2YUV_I420)
        picture = av.VideoFrame.from_numpy_buffer(planes, format="yuv420p")
        picture.pts, picture.time_base = round(frame.time_s * CLOCK), Fraction(1, CLOCK)
        self._lengths[picture.pts] = max(round((frame.length_s or STILL_S) * CLOCK), 1)
        self._mux(picture)

    def _mux(self, picture: av.VideoFrame | None) -> None:
        for packet in self._stream.encode(picture):
            packet.duration = self._lengths.pop(packet.pts or 0)
            self._container.mux(packet)

    def __enter__(self) -> "ClipWriter":
        return self

    def __exit__(
        self, kind: type | None, error: BaseException | None, trace: TracebackType | None
    ) -> None:
        with self._container:
            if error is None:
                self._mux(None)
