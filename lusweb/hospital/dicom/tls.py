"""TLS, towards a PACS and for scanners."""

import ssl
from typing import Any

from django.conf import settings

from inference.errors import PlainError
from lusweb.jobs.hosts import is_loopback
from lusweb.storage.scratch import scratch_folder


def client_context(values: dict[str, Any]) -> ssl.SSLContext:
    context = _context(ssl.PROTOCOL_TLS_CLIENT, values["authority"])
    if not values["authority"]:
        context.load_default_certs()
    if values["certificate"]:
        with scratch_folder() as folder:  # OpenSSL takes a key only from a file.
            (path := folder / "ours.pem").write_text(f"{values['certificate']}\n{values['key']}")
            context.load_cert_chain(path, password="")
    return context


def check_listener_settings() -> None:
    if not settings.DICOM_PORT:
        raise PlainError("Set LUSWEB_DICOM_PORT to the port that scanners are to call.")
    if settings.DICOM_CERTIFICATE:
        server_context("")
    elif not is_loopback(settings.DICOM_HOST):
        raise PlainError(
            f"Listening for DICOM on {settings.DICOM_HOST} with no TLS would send patients' data "
            "over the network unencrypted. Set LUSWEB_DICOM_CERTIFICATE and LUSWEB_DICOM_KEY."
        )


def server_context(trusted: str) -> ssl.SSLContext:
    context = _context(ssl.PROTOCOL_TLS_SERVER, trusted)
    context.verify_mode = ssl.CERT_OPTIONAL if trusted else ssl.CERT_NONE
    try:
        context.load_cert_chain(str(settings.DICOM_CERTIFICATE), settings.DICOM_KEY, password="")
    except OSError:
        raise PlainError(
            "LUSWEB_DICOM_CERTIFICATE and LUSWEB_DICOM_KEY must be readable PEM files of a "
            "certificate and its key, with no passphrase."
        ) from None
    return context


def _context(side: ssl._SSLMethod, trusted: str) -> ssl.SSLContext:
    """TLS 1.2 or later. A certificate in `trusted` needs no authority behind it."""
    context = ssl.SSLContext(side)
    context.minimum_version = ssl.TLSVersion.TLSv1_2
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN
    if trusted:
        context.load_verify_locations(cadata=trusted)
    return context
