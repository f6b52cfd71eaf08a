"""Which scanners may connect."""

import ssl
from ipaddress import ip_address

from django.db import transaction

from lusweb.accounts.models import User
from lusweb.audit.log import record
from lusweb.hospital.models import Device
from lusweb.web.errors import Conflict


@transaction.atomic
def register_device(device: Device, by: User) -> Device:
    if any(_are_alike(device, other) for other in Device.objects.filter(ae_title=device.ae_title)):
        raise Conflict("A scanner with this AE title is registered already. Give it another.")
    device.save()
    record(by, "device.registered", device)
    return device


@transaction.atomic
def remove_device(device: Device, by: User) -> None:
    record(by, "device.removed", device)
    device.delete()


def _are_alike(one: Device, other: Device) -> bool:
    """Whether one caller could be taken for both."""
    pairs = (one.address, other.address), (one.certificate, other.certificate)
    return all(ours == theirs for ours, theirs in pairs if ours and theirs)


def calling_device(ae_title: str, address: str, certificate: bytes | None) -> Device | None:
    """`certificate` is the one whose key the caller has proved to hold."""
    peer = ip_address(address.partition("%")[0])
    peer = getattr(peer, "ipv4_mapped", None) or peer
    found = [
        each
        for each in Device.objects.filter(ae_title=ae_title)
        if (not each.address or ip_address(each.address) == peer)
        and (not each.certificate or ssl.PEM_cert_to_DER_cert(each.certificate) == certificate)
    ]
    return found[0] if len(found) == 1 else None
