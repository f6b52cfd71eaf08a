"""M-mode: one line of the picture, over time. The viewer and the report both show this one."""

import itertools
import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from lusweb.reading.marks import Mark

MOST_SECONDS = 8
MOST_FRAMES = 400
MOST_ROWS = 600
COLUMNS = 600
# Our clips are of limited range, in which black is 16 and white 235.
GREY_OF_LUMA = np.interp(np.arange(256), (16, 235), (0, 255)).round().astype(np.uint8)


@dataclass(frozen=True)
class MMode:
    levels: NDArray[np.uint8]  # (from the line's start to its end, equal steps of time)
    from_s: float
    to_s: float


def m_mode(video: Path, line: Mark, duration_s: float) -> MMode:
    """Of the stretch round the line's frame. Our own clips have a packet for each frame, in order."""
    import av  # It is large, and the web process seldom needs it.

    with av.open(str(video)) as container:
        stream = container.streams.video[0]
        packets = [
            (float(packet.pts * packet.time_base), packet.is_keyframe)
            for packet in container.demux(stream)
            if packet.pts is not None
        ]
    times = np.array([time for time, _ in packets]) - packets[0][0]
    first, end = _stretch(times, line["frame"])
    key_frame = max(at for at in range(first + 1) if packets[at][1])
    rows = min(round(math.dist(line["start"], line["end"])) + 1, MOST_ROWS)
    points = np.linspace(line["start"], line["end"], rows).round().astype(int)
    with av.open(str(video)) as container:
        stream = container.streams.video[0]
        stream.thread_type = "AUTO"  # Decoding is nearly all of the wait.
        x, y = np.minimum(points, (stream.width - 1, stream.height - 1)).T
        wanted = [*itertools.islice(container.demux(stream), key_frame, end), None]
        frames = (frame for packet in wanted for frame in stream.decode(packet))
        shown: Any = itertools.islice(frames, first - key_frame, None)
        lumas = (frame.planes[0] for frame in shown)
        columns = [np.frombuffer(luma, np.uint8)[y * luma.line_size + x] for luma in lumas]
    from_s, to_s = float(times[first]), float(times[end]) if end < len(times) else duration_s
    # Frames need not be evenly spaced, and time along the strip must be.
    moments = np.linspace(from_s, to_s, COLUMNS, endpoint=False)
    showing = np.searchsorted(times[first:end], moments, side="right") - 1
    return MMode(GREY_OF_LUMA[np.stack(columns, axis=1)[:, showing]], from_s, to_s)


def _stretch(times: NDArray[np.float64], frame: int) -> tuple[int, int]:
    """The frames nearest in time to this one: the first, and one past the last."""
    from_s = max(min(times[frame] - MOST_SECONDS / 2, times[-1] - MOST_SECONDS), 0)
    within = np.flatnonzero((times >= from_s) & (times <= from_s + MOST_SECONDS + 1e-6))
    nearest = within[np.argsort(np.abs(within - frame), kind="stable")[:MOST_FRAMES]]
    return int(nearest.min()), int(nearest.max()) + 1
