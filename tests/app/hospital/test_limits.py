"""A PACS that hangs, and a caller that sends too much. Both are the test's own, on loopback."""

import socket
import struct
import threading
import time
from contextlib import suppress

import numpy as np
import pytest
from pydicom.uid import ExplicitVRLittleEndian, ImplicitVRLittleEndian
from pynetdicom import AE, evt

from lusweb.hospital.dicom import cine, listener, network, pacs, receiving
from lusweb.hospital.dicom.study import CINE, DOCUMENT
from lusweb.hospital.models import Instance
from lusweb.jobs.leases import Unreachable
from lusweb.web.errors import Refused
from tests.app.hospital.test_pacs import delivered, signed, start_pacs  # noqa: F401
from tests.hospital import register, scan, send
from tests.media import saved

pytestmark = pytest.mark.admin
SOON_S = 30  # Each hang below would last for ever.


@pytest.fixture
def thaw(monkeypatch):
    """We lose patience in two seconds, and whatever hangs does so until the test has ended."""
    for module in (network, pacs):
        monkeypatch.setattr(module, "CONNECT_S", 2)
        monkeypatch.setattr(module, "SILENCE_S", 2)
    monkeypatch.setattr(pacs, "SLOWEST_BYTES_PER_S", 10**8)
    yield (event := threading.Event())
    event.set()


def large_scan(megabytes):
    return scan([np.zeros((1000, 1000), np.uint8)] * megabytes)


def test_a_pacs_that_takes_the_call_and_says_nothing_is_given_up_on(thaw):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        values = {
            "host": "127.0.0.1",
            "port": silent.getsockname()[1],
            "ae_title": "P",
            "tls": False,
        }
        with pytest.raises(Unreachable, match="did not answer"), pacs.associated(values):
            pass


def test_a_pacs_that_never_confirms_is_tried_again(clinic, start_pacs, thaw):  # noqa: F811
    (hung := start_pacs()).link()
    hung.answer = lambda dataset: thaw.wait() and 0
    report, began = signed(clinic, ())[2], time.monotonic()
    assert delivered(clinic, report) == ("waiting", pacs.CUT_OFF)
    assert time.monotonic() - began < SOON_S
    thaw.set()
    assert delivered(clinic, report) == ("delivered", "")


def test_a_pacs_that_stops_reading_a_large_file_is_given_up_on(start_pacs, thaw, tmp_path):  # noqa: F811
    hung = start_pacs(syntaxes=[ExplicitVRLittleEndian])
    hung.server.bind(evt.EVT_DATA_RECV, lambda event: event.data[0] == 4 and thaw.wait())
    path, began = saved(large_scan(40), tmp_path / "large.dcm"), time.monotonic()
    syntaxes = dict.fromkeys((CINE, DOCUMENT), ExplicitVRLittleEndian)
    with pytest.raises(Unreachable), pacs.associated(hung.settings, syntaxes) as association:
        pacs.store(association, path)
    assert time.monotonic() - began < SOON_S
    thaw.set()


def test_a_clip_that_no_dicom_file_can_hold_fails_in_plain_words(clinic, start_pacs, monkeypatch):  # noqa: F811
    start_pacs(syntaxes=[ImplicitVRLittleEndian]).link()
    monkeypatch.setattr(cine, "UNDEFINED_LENGTH", 100_000)
    state, reason = delivered(clinic, signed(clinic)[2])
    assert state == "failed" and "over 4 GB" in reason


@pytest.fixture
def listening(settings, monkeypatch):
    """The real listener, with a limit of 2 MB and no database, which its threads could not see."""
    settings.DICOM_HOST, settings.DICOM_PORT, taken = "127.0.0.1", 0, []
    monkeypatch.setattr(listener, "check_listener_settings", lambda: None)
    monkeypatch.setattr(listener, "MAX_BYTES", 2 * 10**6 + 10**4)
    monkeypatch.setattr(listener, "_admit", lambda event: None)
    monkeypatch.setattr(listener, "_store", lambda event: taken.append(event) or 0)
    server = listener.make_server()
    threading.Thread(target=server.serve_forever, daemon=True).start()
    yield server.server_address, taken
    with suppress(ValueError):  # It was not started by its entity, which so does not list it.
        server.shutdown()


def test_the_listener_limits_each_file_and_not_their_sum(listening):
    (address, taken), scanner = listening, AE("WARD")
    scanner.add_requested_context(CINE, ExplicitVRLittleEndian)
    association = scanner.associate(*address, ae_title="LUSWEB")
    answers = [association.send_c_store(large_scan(size)).get("Status") for size in (2, 2, 2, 3)]
    assert answers == [0, 0, 0, None] and len(taken) == 3
    association = scanner.associate(*address, ae_title="LUSWEB")
    assert association.send_c_store(large_scan(1)).Status == 0
    association.release()


def test_the_listener_hangs_up_on_a_message_that_says_it_is_huge(listening):
    """Sooner than it would on a caller that is merely slow."""
    with (
        socket.create_connection(listening[0], network.CONNECT_S - 2) as caller,
        suppress(ConnectionResetError),
    ):
        caller.sendall(struct.pack(">BBI", 1, 0, 2**31))
        while caller.recv(100):
            pass


def test_a_file_just_over_the_limit_is_refused_and_not_kept(clinic, monkeypatch):
    monkeypatch.setattr(receiving, "MAX_BYTES", 10**6)
    with pytest.raises(Refused, match="larger than 1 GB"):
        send(register(clinic), large_scan(1))
    assert not Instance.objects.exists()
