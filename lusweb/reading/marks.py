"""What a reader draws on a frame: calipers, arrows and M-mode lines, in the clip's pixels."""

import math
from typing import Any

from rest_framework import serializers

from lusweb.exams.models import Clip
from lusweb.reading.signs import MEASURED
from lusweb.web.errors import Refused

CALIPER, ARROW, M_MODE = "caliper", "arrow", "m_mode"
MOST_MARKS = 12  # on one clip
TYPED_DEPTH_MM = (10, 400)
Mark = dict[str, Any]


def point_field() -> serializers.ListField:
    return serializers.ListField(
        child=serializers.IntegerField(min_value=0),
        min_length=2,
        max_length=2,
        help_text="x and y, in the clip's pixels.",
    )


class LineSerializer(serializers.Serializer):
    frame = serializers.IntegerField(min_value=0)
    start = point_field()
    end = point_field()

    def validate(self, attrs: Mark) -> Mark:
        if attrs["start"] == attrs["end"]:
            raise serializers.ValidationError("A mark needs two different ends.")
        return attrs


class MarkSerializer(LineSerializer):
    """An arrow points at its `end`. The other keys are a caliper's."""

    kind = serializers.ChoiceField([CALIPER, ARROW, M_MODE])
    of = serializers.ChoiceField(list(MEASURED), required=False)
    mm = serializers.FloatField(read_only=True)
    depth_mm = serializers.IntegerField(
        required=False,
        min_value=TYPED_DEPTH_MM[0],
        max_value=TYPED_DEPTH_MM[1],
        help_text="The depth that you read off the scanner. Needed where the clip has no scale.",
    )
    depth_px = serializers.IntegerField(
        required=False, min_value=10, max_value=10_000, help_text="How long that depth is."
    )


def check_frame(clip: Clip, frame: int | None) -> None:
    if (frame or 0) >= (frames := clip.anonymised.facts["frames"]):
        raise Refused(f"This clip has only {frames} frames.")


def check_line(clip: Clip, line: Mark) -> None:
    check_frame(clip, line["frame"])
    width, height = clip.anonymised.facts["size"]
    if any(x > width or y > height for x, y in (line["start"], line["end"])):
        raise Refused(f"A mark must lie within the picture, which is {width} by {height} pixels.")


def checked_marks(clip: Clip, marks: list[Mark]) -> list[Mark]:
    """As they are stored, each caliper with its length."""
    checked = []
    for mark in marks:
        check_line(clip, mark)
        line = {key: mark[key] for key in ("kind", "frame", "start", "end")}
        is_caliper = mark["kind"] == CALIPER
        checked.append(line | _measured(mark, clip.anonymised.facts) if is_caliper else line)
    return checked


def _measured(mark: Mark, facts: dict[str, Any]) -> Mark:
    """A length is never guessed: its scale is the clip's own, or one that the reader typed."""
    typed: Mark = {key: mark[key] for key in ("depth_mm", "depth_px") if key in mark}
    if facts.get("depth_changes"):
        raise Refused("The depth changes during this clip, so nothing on it can be measured.")
    if len(typed) == 2:
        mm_per_px = typed["depth_mm"] / typed["depth_px"]
    elif typed or not (mm_per_px := facts["mm_per_px"]):
        raise Refused("To measure without the clip's own scale, give `depth_mm` and `depth_px`.")
    mm = round(mm_per_px * math.dist(mark["start"], mark["end"]), 1)
    return {"of": mark.get("of", "other"), "mm": mm, **typed}


def length_in_words(mark: Mark) -> str:
    return f"{mark['mm']:.1f} mm"


def mark_in_words(mark: Mark) -> str:
    if mark["kind"] != CALIPER:
        return "Arrow" if mark["kind"] == ARROW else "M-mode"
    typed = f" (from a typed depth of {mark['depth_mm']} mm)" if "depth_mm" in mark else ""
    return f"{MEASURED[mark['of']]} {length_in_words(mark)}{typed}"
