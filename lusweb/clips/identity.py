"""Does a DICOM file say that it shows someone other than the exam's patient?"""

import re

from inference.media.readers.source import TaggedPatient
from lusweb.clips.names import Likeness, compare_names
from lusweb.exams.folding import fold
from lusweb.exams.models import Patient
from lusweb.exams.patients import fold_identifier

# What scanners and anonymisers write in place of a name or a number, once folded.
PLACEHOLDER = re.compile(
    r"(?:(?:anon(?:[yi]m[a-z]*+)?|unknown|unnamed|unidentified|de ?identified|removed|redacted"
    r"|none|null|n ?a\b|no ?(?:name|id)|(?:first|last) ?name|patient|name|id|test|demo|default"
    r"|emergency|quick|temp|(?:john|jane) doe|doe (?:john|jane)|x++)[ \d]*+)++|[0 ]+"
)
EARLIEST_BIRTH = "19010102"  # Scanners fill in 1900, or the year 1, for a date that is not given.


def tags_match(tagged: TaggedPatient | None, patient: Patient) -> bool | None:
    """None if there is too little to go on."""
    if tagged is None:
        return None
    known = patient.name or patient.folded_name
    name, born = compare_names(tagged.name, known), _same_birth_date(tagged, patient)
    number = _same_number(tagged, patient)
    if name is not Likeness.SAME and PLACEHOLDER.fullmatch(fold(tagged.name)):
        # Whatever replaced the name may have made up the rest.
        return True if number and born is not False else None
    if born is False:
        return False
    if number is False:
        # A scanner may number its own exams, but a namesake has another number too.
        return None if name is Likeness.SAME and born else False
    if number or name is Likeness.SAME or (name is Likeness.PARTLY and born):
        return True
    return False if name is Likeness.DIFFERENT else None


def _same_birth_date(tagged: TaggedPatient, patient: Patient) -> bool | None:
    digits = re.sub(r"\D", "", tagged.birth_date)
    if not patient.birth_date or len(digits) != 8 or not EARLIEST_BIRTH <= digits < "9999":
        return None
    return digits == patient.birth_date.strftime("%Y%m%d")


def _same_number(tagged: TaggedPatient, patient: Patient) -> bool | None:
    ours, theirs = patient.folded_identifier.lstrip("0"), fold_identifier(tagged.identifier)
    if ours and ours == theirs.lstrip("0"):
        return True
    is_given = theirs and not PLACEHOLDER.fullmatch(fold(tagged.identifier))
    return False if ours and is_given else None
