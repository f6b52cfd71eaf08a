"""The process that scanners call. It runs only where the operator has given it a port."""

import logging
import socket
import ssl
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import connection
from django.utils import timezone
from pydicom import Dataset, uid
from pynetdicom import _config, evt, register_uid
from pynetdicom.service_class import StorageServiceClass
from pynetdicom.transport import ThreadedAssociationServer

from inference.errors import PlainError
from inference.media.readers.source import MAX_BYTES
from lusweb.hospital.devices import calling_device, certificates_for
from lusweb.hospital.dicom.network import (
    CONNECT_S,
    LARGEST_PDU,
    SILENCE_S,
    VERIFICATION,
    WORKLIST,
    application_entity,
)
from lusweb.hospital.dicom.receiving import receive
from lusweb.hospital.dicom.tls import check_listener_settings, server_context
from lusweb.hospital.dicom.worklist import worklist
from lusweb.hospital.models import Device
from lusweb.jobs import heartbeat
from lusweb.storage.scratch import scratch_folder
from lusweb.web.errors import Refused

RETIRED = {  # Older scanners still send these, which pynetdicom does not know.
    "UltrasoundMultiFrameImageStorageRetired": "1.2.840.10008.5.1.4.1.1.3",
    "UltrasoundImageStorageRetired": "1.2.840.10008.5.1.4.1.1.6",
}
STORED = (
    uid.UltrasoundMultiFrameImageStorage,
    uid.UltrasoundImageStorage,
    *RETIRED.values(),
    uid.SecondaryCaptureImageStorage,
    uid.MultiFrameTrueColorSecondaryCaptureImageStorage,
    uid.MultiFrameGrayscaleByteSecondaryCaptureImageStorage,
)
# Of those that a scanner offers together we take the first, so we never ask it to lose detail.
SYNTAXES = [
    *(uid.ExplicitVRLittleEndian, uid.ImplicitVRLittleEndian, uid.ExplicitVRBigEndian),
    *(uid.RLELossless, uid.JPEGLosslessSV1, uid.JPEGLossless, uid.JPEGLSLossless),
    *(uid.JPEG2000Lossless, uid.JPEGLSNearLossless, uid.JPEG2000, uid.JPEGBaseline8Bit),
    *uid.MPEGTransferSyntaxes,
]
SUCCESS, PENDING, CANCELLED = 0x0000, 0xFF00, 0xFE00
NOT_AUTHORISED, OUT_OF_RESOURCES, CANNOT_UNDERSTAND = 0x0124, 0xA700, 0xC000
UNKNOWN_CALLER = 1, 1, 3  # rejected for good, by us, for its calling AE title
TRY_LATER = 2, 3, 1  # rejected for now, for congestion
MOST_ASSOCIATIONS = 16
log = logging.getLogger(__name__)


@contextmanager
def _database() -> Iterator[None]:
    """Each caller has a thread, which would leave its connection open."""
    try:
        yield
    finally:
        connection.close()


class Server(ThreadedAssociationServer):
    daemon_threads = True

    def finish_request(self, request: Any, client_address: Any) -> None:
        """The handshake is in the caller's own thread, so one that stalls holds up nobody else."""
        request.settimeout(CONNECT_S)
        request.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, True)
        if settings.DICOM_CERTIFICATE:
            with _database():  # Read afresh, as are our own files, which may have been renewed.
                trusted = certificates_for(client_address[0])
            request = server_context(trusted).wrap_socket(request, server_side=True)
        request.settimeout(SILENCE_S)
        super().finish_request(request, client_address)

    def handle_error(self, request: Any, client_address: Any) -> None:
        log.warning("No connection was made with %s", client_address[0], exc_info=True)


def _limit_sizes(event: evt.Event) -> None:
    """pynetdicom reads as much as a caller says that it will send."""
    stream: Any = event.assoc.dul.socket
    read, taken = stream.recv, 0

    def read_within_limits(count: int) -> bytearray:
        nonlocal taken
        taken += count
        most = MAX_BYTES * 1.01 if event.assoc.is_established else 2 * LARGEST_PDU
        if count > 2 * LARGEST_PDU or taken > most:
            raise ConnectionAbortedError
        return read(count)

    def begin_again(_: evt.Event) -> None:
        nonlocal taken
        taken = 0

    stream.recv = read_within_limits
    event.assoc.bind(evt.EVT_DIMSE_RECV, begin_again)


def _device(association: Any) -> Device | None:
    """Asked at every request, so that a scanner that is removed is refused from that moment."""
    peer, caller = association.dul.socket.socket, association.requestor
    certificate = peer.getpeercert(True) if isinstance(peer, ssl.SSLSocket) else None
    return calling_device(caller.primitive.calling_ae_title, caller.address, certificate)


@_database()
def _admit(event: evt.Event) -> None:
    """pynetdicom lets a caller in if this raises, so it must not."""
    association: Any = event.assoc
    try:
        if device := _device(association):
            Device.objects.filter(pk=device.pk).update(last_seen_at=timezone.now())
            return
        caller, refusal = association.requestor, UNKNOWN_CALLER
        log.warning("Refused %r at %s", caller.primitive.calling_ae_title, caller.address)
    except Exception:
        log.exception("A caller could not be looked up")
        refusal = TRY_LATER
    association.acse.send_reject(*refusal)
    association.kill()


@_database()
def _store(event: evt.Event) -> int:
    try:
        if not (device := _device(event.assoc)):
            return NOT_AUTHORISED
        with event.dataset_path.open("rb") as file:
            receive(device, file)
    except Refused as error:
        log.warning("Refused a file: %s", error)
        return CANNOT_UNDERSTAND
    except Exception:
        log.exception("A scanner's file could not be stored")
        return OUT_OF_RESOURCES
    return SUCCESS


def _find(event: evt.Event) -> Iterator[tuple[int, Dataset | None]]:
    with _database():
        device = _device(event.assoc)
        items = worklist(device, event.identifier) if device else []
    for item in items:
        yield (CANCELLED, None) if event.is_cancelled else (PENDING, item)
    yield SUCCESS if device else NOT_AUTHORISED, None


def make_server() -> Any:
    check_listener_settings()
    entity = application_entity()
    entity.require_called_aet, entity.maximum_associations = True, MOST_ASSOCIATIONS
    entity.network_timeout = 10 * SILENCE_S  # Some scanners hold on between one clip and the next.
    for service in (VERIFICATION, WORKLIST):
        entity.add_supported_context(service, SYNTAXES[:3])
    for keyword, retired in RETIRED.items():
        register_uid(retired, keyword, StorageServiceClass)
    for kind in STORED:
        entity.add_supported_context(kind, SYNTAXES)
    handlers: Any = [
        (evt.EVT_CONN_OPEN, _limit_sizes),
        (evt.EVT_REQUESTED, _admit),
        (evt.EVT_C_STORE, _store),
        (evt.EVT_C_FIND, _find),
    ]
    address: Any = settings.DICOM_HOST, settings.DICOM_PORT
    try:
        return entity.make_server(address, evt_handlers=handlers, server_class=Server)
    except OSError as error:
        raise PlainError(f"Cannot listen on {address[0]}:{address[1]}: {error.strerror}.") from None


def listen_for_ever() -> None:
    """A file that is cut off by our stopping was never confirmed, so its scanner sends it again."""
    with scratch_folder() as folder:
        _config.STORE_RECV_CHUNKED_DATASET, tempfile.tempdir = True, str(folder)
        threading.Thread(target=make_server().serve_forever, daemon=True).start()
        while True:
            with _database():
                heartbeat.beat(heartbeat.LISTENER)
            _clear_cut_off(folder)
            time.sleep(heartbeat.EVERY_S)


def _clear_cut_off(folder: Path) -> None:
    for path in folder.glob("*.dcm"):
        with suppress(FileNotFoundError):
            if path.stat().st_mtime < time.time() - 20 * SILENCE_S:
                path.unlink()
