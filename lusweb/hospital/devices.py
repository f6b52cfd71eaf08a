"""Which scanners may connect."""

import ssl
from ipaddress import ip_address

from django.conf import settings
from django.db import transaction

from lusweb.accounts.models import User
from lusweb.audit.log import record
from lusweb.hospital.models import Device
from lusweb.web.errors import Conflict, Refused


@transaction.atomic
def save_device(device: Device, by: User) -> Device:
    if device.certificate and settings.DICOM_PORT and not settings.DICOM_CERTIFICATE:
        raise Refused("This server listens without TLS, so give the scanner's IP address alone.")
    others = Device.objects.filter(ae_title=device.ae_title).exclude(pk=device.pk)
    if any(_are_alike(device, other) for other in others):
        raise Conflict("A scanner with this AE title is registered already. Give it another.")
    action = "device.registered" if device._state.adding else "device.changed"
    device.save()
    record(by, action, device)
    return device


@transaction.atomic
def remove_device(device: Device, by: User) -> None:
    record(by, "device.removed", device)
    device.delete()


def _are_alike(one: Device, other: Device) -> bool:
    """Whether one caller could be taken for both."""
    pairs = (one.address, other.address), (one.certificate, other.certificate)
    return all(ours == theirs for ours, theirs in pairs if ours and theirs)


def _is_at(device: Device, address: str) -> bool:
    peer = ip_address(address.partition("%")[0])
    peer = getattr(peer, "ipv4_mapped", None) or peer
    return device.address is not None and ip_address(device.address) == peer


def certificates_for(address: str) -> str:
    """Those that a caller from there may show. With none, it is not asked for one.

    TLS breaks off at a certificate that it does not know, and a scanner that is registered by its
    address alone may well have one. So the scanners at an address come before those that roam.
    """
    devices = list(Device.objects.all())
    there = [each for each in devices if _is_at(each, address)]
    if there and not any(each.certificate for each in there):
        return ""
    return "".join(each.certificate for each in devices)


def calling_device(ae_title: str, address: str, certificate: bytes | None) -> Device | None:
    """`certificate` is the one whose key the caller has proved to hold."""
    found = [
        each
        for each in Device.objects.filter(ae_title=ae_title)
        if (not each.address or _is_at(each, address))
        and (not each.certificate or ssl.PEM_cert_to_DER_cert(each.certificate) == certificate)
    ]
    return found[0] if len(found) == 1 else None
