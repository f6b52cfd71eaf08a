"""Reading a zone from the words that a scanner puts on a clip."""

from lusweb.exams.folding import fold
from lusweb.exams.protocols import Protocol

BETWEEN_LABELS = " · "


def zone_in(label: str, protocol: Protocol) -> str:
    """The zone that a label is, by its code, its name or both. Two different ones are none.

    Finding a code among other words would take a probe such as the L4-12 for a zone.
    """
    parts = {fold(each) for each in label.split(BETWEEN_LABELS)}
    named = [
        zone.code
        for zone in protocol.zones
        if parts & {fold(zone.code), fold(zone.name), fold(f"{zone.code} {zone.name}")}
    ]
    return named[0] if len(named) == 1 else ""
