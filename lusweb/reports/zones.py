"""What a report says of one zone, from the answers on its clips."""

from collections.abc import Iterable
from typing import Any

from inference.tasks.scales import COVERAGE_GRADES, PLEURAL
from lusweb.reading.marks import CALIPER, mark_in_words
from lusweb.reading.models import Answer
from lusweb.reading.signs import (
    DETAILS,
    MEASURED,
    NORMAL_SIGNS,
    SIGNS,
    abnormal_in_words,
    details_in_words,
)

NOT_THIS_ZONE = "not this zone, so not counted"


def describe(answer: Answer) -> str:
    if answer.unreadable:
        parts = ["Unreadable"]
    elif answer.view == PLEURAL:
        parts = ["Pleural view"]
    else:
        parts = [f"Grade {answer.grade} ({COVERAGE_GRADES[answer.grade or 0]})"]
    if answer.b_line_count is not None:
        parts.append(f"B-lines counted: {answer.b_line_count}")
    for sign in SIGNS:
        if (seen := getattr(answer, sign)) is not None:
            details = ", ".join(details_in_words(sign, vars(answer)))
            parts.append(_sign_in_words(sign, seen) + (details and f" ({details})"))
    if answer.wrong_zone:
        parts.append(NOT_THIS_ZONE)
    lines = [f"{mark_in_words(mark)} on frame {mark['frame'] + 1}" for mark in answer.marks]
    if answer.key_frame is not None:
        lines.append(f"Key image: frame {answer.key_frame + 1}")
    return ".\n".join(filter(None, ["; ".join(parts), *lines, answer.comment]))


def _sign_in_words(sign: str, seen: bool) -> str:
    return f"{sign.replace('_', ' ')} {'present' if seen else 'absent'}"


def zone_signs(answers: list[Answer]) -> dict[str, Any]:
    """The gravest of the zone's clips. One that is unreadable can show a sign, and rule none out."""
    here = [answer for answer in answers if not answer.wrong_zone]
    found: dict[str, Any] = {}
    for sign, normal in SIGNS.items():
        seen = {getattr(a, sign) for a in here if a.is_counted or getattr(a, sign) != normal}
        found[sign] = _gravest(seen, (None, normal, not normal))
    for name, words in DETAILS.items():
        found[name] = _gravest((getattr(answer, name) for answer in here), ("", *words))
    measurements = [
        {key: mark[key] for key in ("of", "mm", "frame")}
        | {"label": MEASURED[mark["of"]], "typed_depth": "depth_mm" in mark}
        for answer in here
        for mark in answer.marks
        if mark["kind"] == CALIPER
    ]
    return found | {"measurements": measurements, "signs": abnormal_in_words(found)}


def _gravest(values: Iterable[Any], mildest_first: tuple[Any, ...]) -> Any:
    return max(values, key=mildest_first.index, default=mildest_first[0])


def with_signs(zone: dict[str, Any]) -> dict[str, Any]:
    """A report of release 0.2 has its signs only in words, on the first line of each finding."""
    if "signs" in zone:
        return zone
    answers = []
    for finding in zone["findings"]:
        parts = finding.partition(".\n")[0].split("; ")
        signs = {
            sign: seen
            for sign in NORMAL_SIGNS
            for seen in (True, False)
            if _sign_in_words(sign, seen) in parts
        }
        unreadable, wrong_zone = "Unreadable" in parts, NOT_THIS_ZONE in parts
        answers.append(Answer(unreadable=unreadable, wrong_zone=wrong_zone, **signs))
    return zone | zone_signs(answers)
