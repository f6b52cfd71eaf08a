"""Compare names as people would: in any script, whatever their case, accents or punctuation."""

import unicodedata

# Letters whose mark is part of the letter, so that Unicode does not take it apart.
PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ı": "i", "æ": "ae", "œ": "oe"})
SILENT = "'’\u0640"  # apostrophes, and the Arabic stretching stroke


def fold(text: str) -> str:
    letters = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", text).casefold())
    kept = (c for c in letters if not unicodedata.combining(c) and c not in SILENT)
    spaced = "".join(c if unicodedata.category(c)[0] in "LNM" else " " for c in kept)
    return " ".join(spaced.translate(PLAIN).split())
