"""The clinical tables, as the pages get them. A phone needs them to work with no signal."""

from dataclasses import asdict
from typing import Any

from inference.tasks.scales import COVERAGE_DEFINITION, COVERAGE_GRADES
from lusweb.exams import news2
from lusweb.exams.models import Exam
from lusweb.exams.protocols import PROTOCOLS
from lusweb.exams.serializers import CONSCIOUSNESS, MOST_CLIPS
from lusweb.exams.symptoms import SYMPTOMS


def clinical_tables() -> dict[str, Any]:
    return {
        "protocols": {code: asdict(protocol) for code, protocol in PROTOCOLS.items()},
        "positions": dict(Exam.Position.choices),
        "consciousness": CONSCIOUSNESS,
        "measures": {name: asdict(measure) for name, measure in news2.MEASURES.items()},
        "symptoms": {name: asdict(symptom) for name, symptom in SYMPTOMS.items()},
        "news2": {
            "bands": news2.BANDS,
            "oxygen": news2.OXYGEN_POINTS,
            "not_alert": news2.NOT_ALERT_POINTS,
            "levels": news2.LEVELS,
            "urgent_from": news2.URGENT_FROM,
            "emergency_from": news2.EMERGENCY_FROM,
        },
        "grades": COVERAGE_GRADES,
        "grade_definition": COVERAGE_DEFINITION,
        "most_clips": MOST_CLIPS,
    }
