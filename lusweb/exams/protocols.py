"""Scan protocols. Left and right are the patient's. A code means nothing without its protocol."""

from dataclasses import dataclass

SIDES = {"R": "Right", "L": "Left"}


@dataclass(frozen=True)
class Zone:
    code: str
    side: str
    name: str
    # Its place on the chest map, seen facing the patient: column 0 is their far right.
    column: int
    row: int
    pleural_expected: bool


@dataclass(frozen=True)
class Protocol:
    code: str
    name: str
    columns: int
    zones: tuple[Zone, ...]  # in the order in which they are scanned

    def zone(self, code: str) -> Zone | None:
        return next((zone for zone in self.zones if zone.code == code), None)


def _protocol(code: str, name: str, *places: tuple[str, int, int, bool]) -> Protocol:
    """Each place is a name, how far it is from the breastbone, its row, and its expected view."""
    half = 1 + max(out for _, out, _, _ in places)
    zones = tuple(
        Zone(
            f"{side}{number}",
            side,
            f"{SIDES[side]} {place}",
            half - 1 - out if side == "R" else half + out,
            row,
            pleural,
        )
        for side in SIDES
        for number, (place, out, row, pleural) in enumerate(places, 1)
    )
    return Protocol(code, name, 2 * half, zones)


_FRONT = ("upper anterior", 0, 0, False), ("lower anterior", 0, 1, False)
_UPPER_LATERAL = "upper lateral", 1, 0, False
PROTOCOLS = {
    protocol.code: protocol
    for protocol in (
        _protocol("8-zone", "8-zone", *_FRONT, _UPPER_LATERAL, ("basal lateral", 1, 1, True)),
        _protocol(
            "blue",
            "BLUE",
            ("upper BLUE", 0, 0, False),
            ("lower BLUE", 0, 1, False),
            ("PLAPS", 1, 1, True),
        ),
        _protocol(
            "12-zone",
            "12-zone",
            *_FRONT,
            _UPPER_LATERAL,
            ("lower lateral", 1, 1, True),
            ("upper posterior", 2, 0, False),
            ("lower posterior", 2, 1, True),
        ),
    )
}
PROTOCOL_NAMES = {code: protocol.name for code, protocol in PROTOCOLS.items()}
DEFAULT_PROTOCOL = "8-zone"
