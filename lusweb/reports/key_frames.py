"""The pictures in a report."""

import io
import itertools
from pathlib import Path

import av
from PIL import Image

from inference.tasks.b_lines import B_LINES
from lusweb.analysis.predictions import summaries
from lusweb.clips.models import AnonymisedClip
from lusweb.reading.models import Answer
from lusweb.reports.models import KeyFrame, Report
from lusweb.storage import files

LONG_SIDE_PX = 480


def choose_key_frames(report: Report, answers: list[Answer]) -> None:
    """Of each readable clip, a frame that its signer graded as high as the clip, or the model's worst."""
    report.key_frames.all().delete()
    for answer in answers:
        if answer.unreadable:
            continue
        as_bad = answer.clip.answers.filter(is_signed=True, grade__gte=answer.grade or 0)
        b_lines = summaries(answer.shown).get(B_LINES.name, {}) if answer.shown else {}
        if worst := as_bad.exclude(first_frame=None).order_by("-grade").first():
            frame = ((worst.first_frame or 0) + (worst.last_frame or 0)) // 2
        elif b_lines.get("grade") is not None:
            frame = b_lines["key_frame"]
        else:
            frame = answer.clip.anonymised.facts["frames"] // 2
        report.key_frames.create(clip=answer.clip, zone=answer.clip.zone, frame=frame)


def key_picture(key_frame: KeyFrame) -> bytes | None:
    """A JPEG, unless the clip is held. One query says both, since a repair may end meanwhile."""
    anonymised = AnonymisedClip.objects.filter(clip=key_frame.clip_id, clip__hold="").first()
    if anonymised is None:
        return None
    with files.store().on_disk(anonymised.video) as path:
        image = frame_of(path, key_frame.frame).crop(anonymised.facts["heatmap_box"])
    image.thumbnail((LONG_SIDE_PX, LONG_SIDE_PX))
    image.save(buffer := io.BytesIO(), "JPEG", quality=90)
    return buffer.getvalue()


def frame_of(path: Path, frame: int) -> Image.Image:
    """Our own clips have a packet for each frame, in order, so only one short group is decoded."""
    with av.open(str(path)) as container:
        group: list[av.Packet[av.VideoStream]] = []
        for packet in itertools.islice(container.demux(container.streams.video[0]), frame + 1):
            group = [packet] if packet.is_keyframe else [*group, packet]
        decode = container.streams.video[0].decode
        *_, decoded = (each for packet in (*group, None) for each in decode(packet))
        return Image.fromarray(decoded.to_ndarray(format="rgb24"))
