"""The pictures in a report."""

import io
import itertools
from dataclasses import dataclass
from pathlib import Path

import av
from PIL import Image

from inference.outputs import CLIP
from lusweb.analysis.models import Run
from lusweb.core import files
from lusweb.reviews.models import Answer, KeyFrame, Report

LONG_SIDE_PX = 480


@dataclass(frozen=True)
class Capture:
    run: Run
    frame: int
    jpeg: bytes


def capture_key_frames(answers: list[Answer]) -> list[Capture]:
    """Of each readable clip, the frame that the signer graded highest, or the model's worst."""
    captures = []
    for answer in answers:
        run = answer.clip.runs.filter(is_current=True).first()
        if run is None or answer.unreadable:
            continue
        ranges = answer.clip.answers.filter(reader=answer.reader_id, is_current=True, grade__gte=0)
        worst = ranges.exclude(first_frame=None).order_by("-grade").first()
        frame = run.facts["frames"] // 2
        if worst:
            frame = ((worst.first_frame or 0) + (worst.last_frame or 0)) // 2
        elif answer.shown and answer.shown.grade is not None:
            frame = answer.shown.detail["b_lines"]["key_frame"]
        captures.append(Capture(run, frame, _picture(run, frame)))
    return captures


def frame_of(path: Path, frame: int) -> Image.Image:
    """Our own clips have a packet for each frame, in order, so only one short group is decoded."""
    with av.open(str(path)) as container:
        group: list[av.Packet[av.VideoStream]] = []
        for packet in itertools.islice(container.demux(container.streams.video[0]), frame + 1):
            group = [packet] if packet.is_keyframe else [*group, packet]
        decode = container.streams.video[0].decode
        *_, decoded = (each for packet in (*group, None) for each in decode(packet))
        return Image.fromarray(decoded.to_ndarray(format="rgb24"))


def _picture(run: Run, frame: int) -> bytes:
    with files.store().on_disk(f"{run.folder}/{CLIP}") as path:
        image = frame_of(path, frame).crop(run.facts["heatmap_box"])
    image.thumbnail((LONG_SIDE_PX, LONG_SIDE_PX))
    image.save(buffer := io.BytesIO(), "JPEG", quality=90)
    return buffer.getvalue()


def store_key_frames(report: Report, captures: list[Capture]) -> None:
    """Call this with the exam locked. A held clip's frame appears once its hold is lifted."""
    for capture in captures:
        if run := Run.objects.filter(pk=capture.run.pk, is_current=True).first():
            key_frame = KeyFrame.objects.create(
                report=report,
                clip=run.clip,
                frame=capture.frame,
                sha256=files.checksum(io.BytesIO(capture.jpeg)),
                withheld=bool(run.clip.hold),
            )
            files.store().write(key_frame.name, io.BytesIO(capture.jpeg))
