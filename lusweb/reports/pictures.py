"""A clip's frame with a reader's marks on it. It is cut from the clip as that is now."""

import io
import itertools
import math
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from uuid import UUID

from PIL import Image, ImageDraw, ImageFont

from lusweb.clips.models import AnonymisedClip
from lusweb.reading.m_mode import m_mode
from lusweb.reading.marks import ARROW, CALIPER, M_MODE, Mark, length_in_words
from lusweb.storage import files

LONG_SIDE_PX = 480
MARKED_LONG_SIDE_PX = 720
MARGIN = 0.02  # of the picture, round a mark that reaches outside the beam
INK = "#ffe14d"
TICK_PX, ARROW_HEAD_PX, LETTER_PX = 9, 22, 32
Point = tuple[float, float]


def marked_frame(clip_id: UUID, frame: int, marks: Sequence[Mark] = ()) -> bytes | None:
    """A JPEG, unless the clip is held. One query says both, since a repair may end meanwhile."""
    anonymised = AnonymisedClip.objects.filter(clip=clip_id, clip__hold="").first()
    if anonymised is None:
        return None
    box = _box(anonymised.facts, marks)
    turns = anonymised.facts["turns"] if anonymised.facts["turns_are_certain"] else 0
    with files.store().on_disk(anonymised.video) as path:
        image = frame_of(path, frame).crop(box).rotate(90 * turns, expand=True)
        if marks:
            image = _marked(image, box, turns, marks)
        else:
            image.thumbnail((LONG_SIDE_PX, LONG_SIDE_PX))
        for mark in marks:
            if mark["kind"] == M_MODE:
                image = _beside_m_mode(image, path, mark, anonymised.facts["duration_s"])
    image.save(buffer := io.BytesIO(), "JPEG", quality=90)
    return buffer.getvalue()


def frame_of(path: Path, frame: int) -> Image.Image:
    """Our own clips have a packet for each frame, in order, so only one short group is decoded."""
    import av  # It is large, and the web process seldom needs it.

    with av.open(str(path)) as container:
        group: list[av.Packet[av.VideoStream]] = []
        for packet in itertools.islice(container.demux(container.streams.video[0]), frame + 1):
            group = [packet] if packet.is_keyframe else [*group, packet]
        decode = container.streams.video[0].decode
        *_, decoded = (each for packet in (*group, None) for each in decode(packet))
        return Image.fromarray(decoded.to_ndarray(format="rgb24"))


def _box(facts: dict[str, Any], marks: Sequence[Mark]) -> tuple[int, int, int, int]:
    """The beam's box, grown so that no mark is cut off."""
    left, top, right, bottom = facts["heatmap_box"]
    margin = round(MARGIN * max(facts["size"]))
    for x, y in (mark[end] for mark in marks for end in ("start", "end")):
        left, right = min(left, x - margin), max(right, x + margin)
        top, bottom = min(top, y - margin), max(bottom, y + margin)
    return left, top, right, bottom


def _upright(point: Sequence[float], box: Sequence[int], turns: int) -> Point:
    """Where it lies in the box, once that has had its quarter turns anticlockwise."""
    x, y, width, height = point[0] - box[0], point[1] - box[1], box[2] - box[0], box[3] - box[1]
    return [(x, y), (y, width - x), (width - x, height - y), (height - y, x)][turns]


def _marked(
    image: Image.Image, box: Sequence[int], turns: int, marks: Sequence[Mark]
) -> Image.Image:
    scale = MARKED_LONG_SIDE_PX / max(image.size)
    image = image.resize((math.ceil(scale * image.width), math.ceil(scale * image.height)))
    pen, lengths = ImageDraw.Draw(image), []
    for mark in marks:
        ends = (_upright(point, box, turns) for point in (mark["start"], mark["end"]))
        start, end = ((scale * x, scale * y) for x, y in ends)
        for colour, width in (("black", 5), (INK, 3)):
            for stroke in _strokes(mark["kind"], start, end):
                pen.line(stroke, fill=colour, width=width)
        if mark["kind"] == CALIPER:
            beside = (start[0] + end[0]) / 2 + 2 * TICK_PX, (start[1] + end[1]) / 2
            lengths.append((length_in_words(mark), beside))
    for text, at in lengths:  # Last, so that no line crosses a number.
        _write(image, text, at)
    return image


def _strokes(kind: str, start: Point, end: Point) -> list[tuple[Point, Point]]:
    heading = math.atan2(end[1] - start[1], end[0] - start[0])

    def off(point: Point, turn: float, length: float) -> Point:
        angle = heading + turn * math.pi
        return point[0] + length * math.cos(angle), point[1] + length * math.sin(angle)

    ends = {
        ARROW: [(end, off(end, turn, ARROW_HEAD_PX)) for turn in (0.85, -0.85)],
        CALIPER: [(off(at, 0.5, TICK_PX), off(at, -0.5, TICK_PX)) for at in (start, end)],
    }
    return [(start, end), *ends.get(kind, [])]


def _write(image: Image.Image, text: str, at: Point) -> None:
    font = ImageFont.load_default(LETTER_PX)
    x = max(min(at[0], image.width - font.getlength(text) - 4), 0)
    y = max(min(at[1], image.height - LETTER_PX - 6), 0)
    ImageDraw.Draw(image).text((x, y), text, INK, font, stroke_width=2, stroke_fill="black")


def _beside_m_mode(image: Image.Image, path: Path, line: Mark, duration_s: float) -> Image.Image:
    strip = m_mode(path, line, duration_s)
    gap = 12
    both = Image.new("RGB", (image.width + gap + MARKED_LONG_SIDE_PX, image.height))
    both.paste(image)
    levels = Image.fromarray(strip.levels).resize((MARKED_LONG_SIDE_PX, image.height))
    both.paste(levels, (image.width + gap, 0))
    _write(both, f"{strip.from_s:.1f} s", (image.width + gap + 4, both.height))
    _write(both, f"{strip.to_s:.1f} s", (both.width, both.height))
    return both
