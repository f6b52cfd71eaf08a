"""Compare a DICOM name, which has components, with one that a nurse typed in any order."""

import re
import unicodedata
from enum import IntEnum

from lusweb.exams.folding import fold

LONGEST = 3 * 65  # DICOM allows 64 characters in each of three scripts.
TITLES = {"mr", "mrs", "ms", "miss", "dr", "prof", "sr", "jr", "herr", "frau", "sig", "mme"}
# As passports spell them, and so do hospital systems that have only ASCII.
SPELT_OUT = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "ø": "oe", "å": "aa"})
GARBLED = re.compile(r"\w*[?\ufffd][\w?\ufffd]*")  # a word whose character set was lost


class Likeness(IntEnum):
    UNKNOWN = 0
    DIFFERENT = 1
    PARTLY = 2  # nothing conflicts, but a family name or an initial is all that agrees
    SAME = 3


def compare_names(tagged: str, known: str) -> Likeness:
    """A DICOM name may be given in up to three scripts, and the best of them counts."""
    return max(
        _compare(group, _words(spelling))
        for each in _spellings(GARBLED.sub("", tagged[:LONGEST]))
        for group in each.split("=")
        for spelling in _spellings(known)
    )


def _spellings(name: str) -> set[str]:
    return {name, unicodedata.normalize("NFC", name).lower().translate(SPELT_OUT)}


def _words(text: str) -> list[str]:
    return [word for word in fold(text).split() if word not in TITLES and not word.isdigit()]


def _scripts(words: list[str]) -> set[str]:
    return {unicodedata.name(word[0], "?").split()[0] for word in words}


def _compare(tagged: str, known: list[str]) -> Likeness:
    components = tagged.split("^")  # family, given, middle, prefix and suffix
    family, given = _words(components[0]), _words(" ".join(components[1:3]))
    if not _scripts(family + given) & _scripts(known):
        return Likeness.UNKNOWN
    is_whole = len(family + given) > 1 or len(known) > 1 or _scripts(known) & {"CJK", "HANGUL"}
    if is_whole and "".join(known) in ("".join(family + given), "".join(given + family)):
        return Likeness.SAME  # Chinese names have no spaces.

    other_family, rest = _without_shared(family, known)
    other_given, rest = _without_shared(given, rest)
    has_family = other_family != family
    # With no components, the first and last words stand for the given and the family name.
    has_given = other_given != given if given else not {known[0], known[-1]} & set(rest)
    other_family, rest = _without_initials(other_family, rest)
    other_given, rest = _without_initials(other_given, rest)
    if has_family and has_given and len(known) > 1:
        # Either may leave out a middle name or a second family name, but not give another.
        if rest and (other_given or other_family):
            return Likeness.DIFFERENT if other_given or not given else Likeness.PARTLY
        return Likeness.SAME
    if rest and (other_given or other_family):
        return Likeness.DIFFERENT
    return Likeness.PARTLY if has_family else Likeness.UNKNOWN


def _without_shared(ours: list[str], theirs: list[str]) -> tuple[list[str], list[str]]:
    """Drop the words that both have, even if one writes them apart, as in "Anne Marie"."""
    our_runs, their_runs = _runs(ours), _runs(theirs)
    shared = [run for run in our_runs if run in their_runs and not _is_initial(run)]
    if not shared:
        return ours, theirs
    longest = max(shared, key=len)
    ours, theirs = list(ours), list(theirs)
    del ours[our_runs[longest]], theirs[their_runs[longest]]
    return _without_shared(ours, theirs)


def _runs(words: list[str]) -> dict[str, slice]:
    places = (slice(at, at + count) for at in range(len(words)) for count in (1, 2, 3))
    return {"".join(words[place]): place for place in places}


def _is_initial(word: str) -> bool:
    return len(word) == 1 and word != word.upper()  # A script with no capitals has no initials.


def _without_initials(ours: list[str], theirs: list[str]) -> tuple[list[str], list[str]]:
    left, theirs = [], list(theirs)
    for word in ours:
        alike = [o for o in theirs if o[0] == word[0] and (_is_initial(o) or _is_initial(word))]
        if alike:
            theirs.remove(alike[0])
        else:
            left.append(word)
    return left, theirs
