"""Web requests to other systems."""

import ssl
from typing import Any
from urllib.parse import urlsplit

import requests
from requests.adapters import HTTPAdapter

from lusweb.jobs.hosts import check_url, is_loopback


class _TrustingThisMachine(HTTPAdapter):
    """requests knows only public authorities. A hospital's own is in the system or `SSL_CERT_FILE`."""

    def build_connection_pool_key_attributes(self, *arguments: Any, **options: Any) -> Any:
        host, pool = super().build_connection_pool_key_attributes(*arguments, **options)
        return host, {**pool, "ssl_context": ssl.create_default_context()}


class Outbound(requests.Session):
    """Asks only the hosts that the operator allows, follows no redirect, and never waits for ever."""

    def __init__(self, *, timeout_s: float = 10) -> None:
        super().__init__()
        self._timeout_s = timeout_s
        self.auth = lambda request: request  # With none, it would send the operator's .netrc.
        self.mount("https://", _TrustingThisMachine())

    def send(self, request: requests.PreparedRequest, **options: Any) -> requests.Response:
        check_url(url := request.url or "")
        if is_loopback(urlsplit(url).hostname or ""):
            options["proxies"] = {}
        limits = {"timeout": self._timeout_s, "allow_redirects": False}
        return super().send(request, **options | limits)


def trouble(error: requests.RequestException) -> str:
    """Completes "The server ...". The error's own words may hold an address or a credential."""
    if isinstance(error, requests.exceptions.SSLError):
        return "has a certificate that this server does not trust, or does not speak TLS"
    if isinstance(error, requests.Timeout):
        return "did not answer in time"
    if isinstance(error, requests.JSONDecodeError):
        return "did not answer with JSON"
    return "cannot be reached"
