"""Users' text for a PDF or FHIR, where a control character would vanish and join its neighbours."""

import re
from typing import Any

LINE_BREAK = re.compile("\r\n|[\r\v\f\x85\u2028\u2029]")
CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f]")


def code_of(letter: str) -> str:
    return f"[U+{ord(letter):04X}]"


def printable(value: Any, *, tab: str = "\t") -> Any:
    """The same JSON value, with no control character in its strings but `tab` and plain line breaks."""
    if isinstance(value, dict):
        return {key: printable(each, tab=tab) for key, each in value.items()}
    if isinstance(value, list):
        return [printable(each, tab=tab) for each in value]
    if isinstance(value, str):
        spaced = LINE_BREAK.sub("\n", value).replace("\t", tab)
        return CONTROL.sub(lambda found: code_of(found[0]), spaced)
    return value
