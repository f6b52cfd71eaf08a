"""Talking to a PACS. No error repeats its own words, which may quote a patient."""

import socket
import ssl
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from pydicom.uid import UID, ExplicitVRLittleEndian, ImplicitVRLittleEndian
from pynetdicom import Association, evt
from pynetdicom.status import STORAGE_SERVICE_CLASS_STATUS, code_to_category

from lusweb.hospital.dicom.network import CONNECT_S, SILENCE_S, VERIFICATION, application_entity
from lusweb.hospital.dicom.study import SYNTAXES
from lusweb.hospital.dicom.tls import client_context
from lusweb.jobs.leases import Unreachable

OFFERED = {
    kind: list(dict.fromkeys([best, ExplicitVRLittleEndian, ImplicitVRLittleEndian]))
    for kind, best in SYNTAXES.items()
}
HAS_IT_ALREADY, PROCESSING_FAILURE, OUT_OF_RESOURCES = 0x0111, 0x0110, range(0xA700, 0xA800)
SLOWEST_BYTES_PER_S = 100_000
CUT_OFF = "The connection to the PACS was lost."


@contextmanager
def associated(
    values: dict[str, Any], syntaxes: dict[UID, UID] | None = None
) -> Iterator[Association]:
    entity = application_entity()
    entity.add_requested_context(VERIFICATION)
    for kind, offered in OFFERED.items():
        for syntax in [syntaxes[kind]] if syntaxes else offered:
            entity.add_requested_context(kind, syntax)
    tls = (client_context(values), values["host"]) if values["tls"] else None
    called_at = time.monotonic()
    try:
        association = entity.associate(
            values["host"],
            values["port"],
            ae_title=values["ae_title"],
            tls_args=tls,
            evt_handlers=[(evt.EVT_CONN_OPEN, _limit_silence)],
        )
    except (OSError, UnicodeError):
        raise Unreachable(f"The name {values['host']} cannot be looked up.") from None
    if association.is_rejected and (answer := association.acceptor.primitive):
        reason = answer.reason_str  # one of the standard's few
        raise Unreachable(f"The PACS turned {entity.ae_title} away: {reason}.")
    if not association.is_established:
        raise Unreachable(_why_not(values, tls, waited_s=time.monotonic() - called_at))
    try:
        yield association
    finally:
        association.release()


def _limit_silence(event: evt.Event) -> None:
    """pynetdicom would wait for ever on a peer that stops reading, or stops in mid-message."""
    event.assoc.dul.socket.socket.settimeout(SILENCE_S)  # type: ignore[union-attr]


def _why_not(
    values: dict[str, Any], tls: tuple[ssl.SSLContext, str] | None, waited_s: float
) -> str:
    """pynetdicom keeps the cause to itself, so connect once more to find it."""
    try:
        peer = socket.create_connection((values["host"], values["port"]), CONNECT_S)
    except OSError as error:
        cause = error.strerror or "no answer"
        return f"The PACS cannot be reached at {values['host']} port {values['port']}: {cause}."
    with peer:
        if waited_s >= CONNECT_S:
            return f"The PACS took the call, but did not answer within {CONNECT_S} seconds."
        try:
            if tls:
                tls[0].wrap_socket(peer, server_hostname=tls[1]).close()
        except ssl.SSLCertVerificationError as error:
            return f"The PACS's certificate is not trusted: {error.verify_message.rstrip('.')}."
        except OSError:
            return "The PACS did not agree to TLS. Check that this port is its encrypted one."
    needs = "a certificate from us" if tls else "TLS"
    return f"The PACS broke off before it took anything. It may need {needs}."


def accepted_syntaxes(association: Association) -> dict[UID, UID]:
    """For each kind of file, the best that this PACS takes."""
    accepted = {(c.abstract_syntax, c.transfer_syntax[0]) for c in association.accepted_contexts}
    syntaxes = {}
    for kind, offered in OFFERED.items():
        if not (taken := [syntax for syntax in offered if (kind, syntax) in accepted]):
            raise Unreachable(f"The PACS does not take {kind.name}. Its admin can turn that on.")
        syntaxes[kind] = taken[0]
    return syntaxes


def echo(association: Association) -> None:
    with suppress(ValueError):  # It need not offer this.
        if association.send_c_echo().get("Status") != 0:
            raise Unreachable("The PACS did not answer a C-ECHO.")


def store(association: Association, path: Path) -> str:
    """Why the PACS will never take this file, or nothing if it has."""
    association.dimse_timeout = SILENCE_S + path.stat().st_size / SLOWEST_BYTES_PER_S
    try:
        status = association.send_c_store(path).get("Status")
    except (RuntimeError, ValueError):  # It has ended, or was begun on other terms than the last.
        status = None
    if status is None:
        raise Unreachable(CUT_OFF)
    if status == HAS_IT_ALREADY or code_to_category(status) in ("Success", "Warning"):
        return ""
    _, meaning = STORAGE_SERVICE_CLASS_STATUS.get(status, ("", ""))
    status_text = f"status {status:04X}, {meaning or 'unknown'}"
    if status == PROCESSING_FAILURE or status in OUT_OF_RESOURCES:
        raise Unreachable(f"The PACS cannot store anything just now ({status_text}).")
    return status_text
