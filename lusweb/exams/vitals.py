"""Vital signs in words."""

from typing import Any

from lusweb.exams.news2 import MEASURES

CONSCIOUSNESS = {
    "alert": "Alert",
    "confusion": "Newly confused",
    "voice": "Responds to voice",
    "pain": "Responds to pain",
    "unresponsive": "Unresponsive",
}
LABELS = {name: measure.label for name, measure in MEASURES.items()} | {
    "on_oxygen": "Air or oxygen",
    "consciousness": "Consciousness",
}


def vital_text(name: str, value: Any) -> str:
    if value is None:
        return "Not recorded"
    if name in MEASURES:
        return f"{value:g} {MEASURES[name].unit}"
    if name == "on_oxygen":
        return "On oxygen" if value else "On air"
    return CONSCIOUSNESS[value]


def vital_lines(vitals: dict[str, Any]) -> list[str]:
    texts = {
        name: vital_text(name, vitals[name]) for name in LABELS if vitals.get(name) is not None
    }
    return [f"{LABELS[name]} {text}" if name in MEASURES else text for name, text in texts.items()]
