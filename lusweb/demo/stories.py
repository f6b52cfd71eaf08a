"""What happens to the demo's fictional patients."""

from dataclasses import dataclass, field
from datetime import date

SIGNS = ("breaths", "spo2", "systolic", "pulse", "temperature", "weight_kg")


@dataclass(frozen=True)
class Visit:
    days_ago: int
    indication: str
    signs: tuple[float, ...]  # in the order of SIGNS
    symptoms: str  # in the order in which they are asked
    # For each zone, the B-line grade to aim for, with "e" for an effusion and "c" for consolidation.
    zones: str
    impression: str = ""  # Without one, it is left on the worklist.
    plan: str = ""


@dataclass(frozen=True)
class Story:
    name: str
    born: date
    protocol: str
    summary: dict[str, str | float]
    visits: list[Visit] = field(default_factory=list)


DRYING_OUT = Story(
    "Demo Patient Alder",
    date(1941, 3, 9),
    "8-zone",
    {
        "diagnosis": "Heart failure with reduced ejection fraction",
        "medication": "Furosemide, as in the plan. Bisoprolol 2.5 mg, ramipril 5 mg.",
        "allergies": "None known",
        "dry_weight_kg": 80.0,
        "phone": "555 0141",
    },
    [
        Visit(
            7,
            "Breathless at night, and 4 kg up",
            (23, 92, 142, 98, 36.7, 84.6),
            "rest unable higher none",
            "2 3 3 0e 2 3 3 0e",
            "Congested on both sides, with an effusion at each base.",
            "Raise furosemide to 80 mg each morning. Weigh daily.",
        ),
        Visit(
            5,
            "Follow-up after raising furosemide",
            (21, 94, 134, 90, 36.6, 83.1),
            "exertion pillows higher none",
            "1 2 3 0e 2 2 2 0e",
            "Less congested. Both effusions remain.",
            "Stay on furosemide 80 mg. Check potassium and creatinine.",
        ),
        Visit(
            3,
            "Follow-up on furosemide 80 mg",
            (19, 95, 126, 84, 36.6, 81.9),
            "exertion pillows ankles none",
            "1 1 2 0e 1 1 2 0",
            "Drying out. The left effusion has gone.",
            "Stay on furosemide 80 mg until the next scan. Phone if dizzy.",
        ),
        Visit(
            0,
            "Feels better, but dizzy on standing",
            (16, 97, 112, 78, 36.5, 80.1),
            "none able none standing",
            "0 0 1 0 0 1 0 0",
        ),
    ],
)
PNEUMONIA = Story(
    "Demo Patient Birch",
    date(1950, 11, 23),
    "blue",
    {"diagnosis": "Type 2 diabetes", "medication": "Metformin 500 mg", "allergies": "Penicillin"},
    [
        Visit(
            0,
            "Fever and cough for three days, with pain on the right",
            (23, 94, 128, 102, 38.6, 70.2),
            "exertion able none none",
            "0 2c 0c 0 0 0",
        )
    ],
)
REFERRED = Story(
    "Demo Patient Cedar",
    date(1936, 7, 2),
    "8-zone",
    {"diagnosis": "Heart failure. Home from hospital yesterday.", "phone": "555 0173"},
)
STORIES = DRYING_OUT, PNEUMONIA, REFERRED
