"""Where this install may connect to. Admins choose addresses, but only from the operator's hosts."""

from contextlib import suppress
from ipaddress import ip_address
from urllib.parse import urlsplit

from django.conf import settings

from lusweb.web.errors import Refused

PORTS = {"https": 443, "http": 80}


class HostNotAllowed(Refused):
    pass


def is_loopback(host: str) -> bool:
    with suppress(ValueError):
        return ip_address(host).is_loopback
    return host.lower() == "localhost"


def check_host(host: str, port: int) -> None:
    """Call this when an address is saved, and again before each connection."""
    if not any(_allows(entry, host.lower(), port) for entry in settings.OUTBOUND_HOSTS):
        raise HostNotAllowed(
            f"This server may not connect to {host} on port {port}. "
            "Its operator can add that to LUSWEB_OUTBOUND_HOSTS."
        )


def check_url(url: str) -> None:
    """The same for a web address, which must be https beyond loopback. Follow no redirect from it."""
    try:
        parts = urlsplit(url)
        host, port = parts.hostname or "", PORTS[parts.scheme] if parts.port is None else parts.port
    except (ValueError, KeyError):
        host, port = "", 0
    # Libraries disagree on where the host is in an address with any of these.
    if not host or parts.scheme not in PORTS or any(each in parts.netloc for each in "@\\% "):
        raise Refused("Give an address such as https://host.example.org/path, with no login in it.")
    if parts.scheme != "https" and not is_loopback(host):
        raise Refused("The address must begin with https://, or it would not be encrypted.")
    check_host(host, port)


def _allows(entry: str, host: str, port: int) -> bool:
    allowed = urlsplit(f"//{entry}")
    name = allowed.hostname or ""
    is_under = name.startswith("*.") and host.endswith(name[1:])
    return (host == name or is_under) and allowed.port in (None, port)
