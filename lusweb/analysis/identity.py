"""Does a DICOM file say that it shows someone other than the exam's patient?"""

import re

from inference.readers.source import TaggedPatient
from lusweb.core.text import fold
from lusweb.exams.models import Patient
from lusweb.exams.patients import fold_identifier

PLACEHOLDER = re.compile(r"anon\w*|unknown|none|patient|name|x+|0+")


def tags_match(tagged: TaggedPatient | None, patient: Patient) -> bool | None:
    """None if the file names nobody."""
    if tagged is None:
        return None
    born = patient.birth_date.strftime("%Y%m%d") if patient.birth_date else ""
    tagged_born = re.sub(r"\D", "", tagged.birth_date)
    if born and len(tagged_born) == 8 and tagged_born != born:
        return False
    number = fold_identifier(tagged.identifier)
    if number and number == patient.folded_identifier:
        return True
    # A name may come in up to three scripts, with the family name first.
    spellings = [
        {word for word in fold(spelling).split() if not PLACEHOLDER.fullmatch(word)}
        for spelling in tagged.name.split("=")
    ]
    if any(spellings):
        return any(_same_name(words, patient.folded_name) for words in spellings if words)
    if number and patient.folded_identifier and not PLACEHOLDER.fullmatch(number):
        return False
    return None


def _same_name(tagged: set[str], name: str) -> bool:
    """Either may leave out a middle name or cut one to its initial."""
    known = set(name.split())
    if sorted("".join(tagged)) == sorted("".join(known)):  # Chinese names have no spaces.
        return True

    def within(some: set[str], all_: set[str]) -> bool:
        return all(w in all_ or (len(w) == 1 and any(o.startswith(w) for o in all_)) for w in some)

    return bool(tagged & known) and (within(tagged, known) or within(known, tagged))
