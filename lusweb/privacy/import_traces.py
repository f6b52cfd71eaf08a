"""Taking an erased patient out of imports' results, which quote rows and name files."""

from lusweb.exams.folding import fold
from lusweb.exams.models import Patient
from lusweb.research import staging
from lusweb.research.models import Job

LONG_WORD = 3  # letters; from this length, a word is also found inside another, as in "marbury2"


def remove_from_imports(patient: Patient) -> None:
    words = {*patient.folded_name.split(), patient.folded_identifier.lstrip("0")} - {""}
    imports = patient.service.job_set.filter(kind__in=[Job.Kind.ARCHIVE, Job.Kind.PATIENTS])
    staging.forget_quotes(
        imports
    )  # A lone cell, such as a date of birth, does not say whose it is.
    for job in imports.select_for_update():
        if problems := job.result.get("problems"):
            job.result["problems"] = [line for line in problems if not _mentions(line, words)]
        if _mentions(job.failure, words):
            job.failure = "It failed. The reason was removed when a patient was erased."
        job.save(update_fields=["result", "failure"])


def _mentions(text: str, words: set[str]) -> bool:
    found = fold(text).split()
    return any(word in ("".join(found) if len(word) >= LONG_WORD else found) for word in words)
