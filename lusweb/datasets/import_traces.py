"""Taking an erased patient out of imports' results, which quote rows and name files."""

from typing import Any

from lusweb.core.text import fold
from lusweb.datasets.models import Job
from lusweb.exams.models import Patient

LONG_WORD = 3  # letters; from this length, a word is also found inside another, as in "marbury2"


def remove_from_imports(patient: Patient) -> None:
    words = {*patient.folded_name.split(), patient.folded_identifier.lstrip("0")} - {""}
    imports = patient.service.job_set.filter(kind__in=[Job.Kind.ARCHIVE, Job.Kind.PATIENTS])
    for job in imports.select_for_update():
        job.result = _without(words, job.result)
        # A lone cell, such as a date of birth, does not say whose it is.
        for column in (job.result.get("sheet") or {}).get("columns", []):
            column["examples"] = []
        if _mentions(words, job.failure):
            job.failure = "It failed. The reason was removed when a patient was erased."
        job.save(update_fields=["result", "failure"])


def _without(words: set[str], value: Any) -> Any:
    """Each list loses the items that still mention a word once their own lists have lost theirs."""
    if isinstance(value, dict):
        return {key: _without(words, each) for key, each in value.items()}
    if isinstance(value, list):
        cleaned = (_without(words, each) for each in value)
        return [each for each in cleaned if not _mentions(words, each)]
    return value


def _mentions(words: set[str], value: Any) -> bool:
    if isinstance(value, dict):
        return any(_mentions(words, each) for each in value.values())
    found = fold(value).split() if isinstance(value, str) else []
    return any(word in ("".join(found) if len(word) >= LONG_WORD else found) for word in words)
