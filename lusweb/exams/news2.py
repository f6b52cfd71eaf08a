"""The National Early Warning Score 2 (Royal College of Physicians), for adults not pregnant."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

# For each sign, (highest value in the band, points); the last band has no ceiling.
BANDS: dict[str, list[tuple[float | None, int]]] = {
    "breaths": [(8, 3), (11, 1), (20, 0), (24, 2), (None, 3)],
    "spo2": [(91, 3), (93, 2), (95, 1), (None, 0)],
    "spo2_scale_2_air": [(83, 3), (85, 2), (87, 1), (None, 0)],
    "spo2_scale_2_oxygen": [(83, 3), (85, 2), (87, 1), (92, 0), (94, 1), (96, 2), (None, 3)],
    "systolic": [(90, 3), (100, 2), (110, 1), (219, 0), (None, 3)],
    "pulse": [(40, 3), (50, 1), (90, 0), (110, 1), (130, 2), (None, 3)],
    "temperature": [(35.0, 3), (36.0, 1), (38.0, 0), (39.0, 1), (None, 2)],
}
OXYGEN_POINTS, NOT_ALERT_POINTS = 2, 3
LEVELS = ("low", "low-medium", "urgent", "emergency")
URGENT_FROM, EMERGENCY_FROM = 5, 7


@dataclass(frozen=True)
class Measure:
    label: str
    unit: str
    possible: tuple[float, float]  # Anything else is refused.
    usual: tuple[float, float]  # Anything else is questioned.
    decimals: int = 0


MEASURES = {
    "breaths": Measure("Breaths", "a minute", (0, 99), (6, 50)),
    "spo2": Measure("SpO₂", "%", (30, 100), (70, 100)),
    "systolic": Measure("Systolic", "mmHg", (30, 320), (65, 240)),
    "pulse": Measure("Pulse", "a minute", (10, 320), (30, 190)),
    "temperature": Measure("Temperature", "°C", (24, 45), (33, 41.5), 1),
    "weight_kg": Measure("Weight", "kg", (15, 450), (30, 220), 1),
}


@dataclass(frozen=True)
class News2:
    total: int
    level: int  # an index into LEVELS
    complete: bool
    measured: bool

    @property
    def level_name(self) -> str:
        return LEVELS[self.level]

    def __str__(self) -> str:
        if not self.measured:
            return "NEWS2 not recorded"
        if not self.complete:
            return f"NEWS2 at least {self.total}, incomplete"
        return f"NEWS2 {self.total}, {self.level_name}"


def news2(vitals: Mapping[str, Any], *, scale_2: bool) -> News2:
    on_oxygen, consciousness = vitals.get("on_oxygen"), vitals.get("consciousness")
    points = []
    for sign in ("breaths", "spo2", "systolic", "pulse", "temperature"):
        table = (
            f"spo2_scale_2_{'oxygen' if on_oxygen else 'air'}"
            if scale_2 and sign == "spo2"
            else sign
        )
        if (value := vitals.get(sign)) is not None:
            points.append(next(p for top, p in BANDS[table] if top is None or value <= top))
    if on_oxygen is not None:
        points.append(OXYGEN_POINTS if on_oxygen else 0)
    if consciousness:
        points.append(0 if consciousness == "alert" else NOT_ALERT_POINTS)
    total = sum(points)
    level = 3 if total >= EMERGENCY_FROM else 2 if total >= URGENT_FROM else int(3 in points)
    return News2(total, level, complete=len(points) == 7, measured=bool(points))
