"""Users' text for a PDF or FHIR, where a control character would vanish and join its neighbours."""

import re
from typing import Any

LINE_BREAK = re.compile("\r\n|[\r\v\f\x85\u2028\u2029]")
CONTROL = re.compile("[\x00-\x08\x0e-\x1f\x7f-\x9f]")


def code_of(letter: str) -> str:
    return f"[U+{ord(letter):04X}]"


def printable(value: Any) -> Any:
    """The same JSON value, with no control character in its strings but tabs and plain line breaks."""
    if isinstance(value, dict):
        return {key: printable(each) for key, each in value.items()}
    if isinstance(value, list):
        return [printable(each) for each in value]
    if isinstance(value, str):
        return CONTROL.sub(lambda found: code_of(found[0]), LINE_BREAK.sub("\n", value))
    return value
