"""Talking to a FHIR server. Its own words may name a patient, so no message here repeats them."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from urllib.parse import quote_plus

import requests
from requests.auth import HTTPBasicAuth

from inference.errors import PlainError
from lusweb.jobs.http import Outbound, trouble
from lusweb.jobs.leases import Unreachable
from lusweb.reports.fhir_observations import Resource

FHIR_JSON = "application/fhir+json"
TIMEOUT_S = 30
WORTH_ANOTHER_TRY = (408, 409, 423, 425, 429)  # and every 5xx


def dicts_in(value: Any) -> list[Resource]:
    """Of what should be a list of objects, in an answer that may be anything."""
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


class Server:
    def __init__(self, session: Outbound, url: str) -> None:
        self._session, self._url = session, url.rstrip("/")

    def ask(self, method: str, path: str, *, expect: str, **options: Any) -> Resource:
        """`expect` is the type of resource that a success brings."""
        try:
            response = self._session.request(method, self._url + path, **options)
        except requests.RequestException as error:
            raise Unreachable(f"The record system {trouble(error)}.") from None
        status, resource = response.status_code, _json_of(response)
        if status in (401, 403):  # It goes by itself once they are mended, here or there.
            raise Unreachable(
                f"The record system does not accept the credentials (status {status})."
            )
        if status in WORTH_ANOTHER_TRY or status >= 500:
            raise Unreachable(f"The record system cannot take this now (status {status}).")
        if 300 <= status < 400:
            raise PlainError("The record system redirects to another address. Enter that one.")
        if status >= 400:
            raise PlainError(
                f"The record system refused this (status {status}{_codes_in(resource)})."
            )
        if resource.get("resourceType") != expect:
            raise Unreachable(f"The record system answered, but not with a FHIR {expect}.")
        return resource


def _json_of(response: requests.Response) -> Resource:
    try:
        resource = response.json()
    except requests.JSONDecodeError:
        return {}
    return resource if isinstance(resource, dict) else {}


def _codes_in(outcome: Resource) -> str:
    codes = {str(issue.get("code")) for issue in dicts_in(outcome.get("issue"))}
    return "".join(f", {code}" for code in sorted(codes)[:3] if re.fullmatch("[a-z-]{1,20}", code))


@contextmanager
def connected(values: dict[str, Any]) -> Iterator[Server]:
    with Outbound(timeout_s=TIMEOUT_S) as session:
        name, secret = values.get("username", ""), values.get("secret", "")
        if values.get("token_url"):
            session.headers["Authorization"] = f"Bearer {_access_token(session, values)}"
        elif name:
            session.auth = HTTPBasicAuth(name.encode(), secret.encode())
        elif secret:
            session.headers["Authorization"] = f"Bearer {secret}"
        session.headers["Accept"] = FHIR_JSON
        yield Server(session, values["url"])


def _access_token(session: Outbound, values: dict[str, Any]) -> str:
    """By OAuth 2's client credentials grant."""
    form = {"grant_type": "client_credentials", "scope": values.get("scope") or None}
    client = quote_plus(values["username"]), quote_plus(values.get("secret", ""))
    try:
        response = session.post(values["token_url"], form, auth=client)
    except requests.RequestException as error:
        raise Unreachable(f"The token server {trouble(error)}.") from None
    if not isinstance(token := _json_of(response).get("access_token"), str):
        raise Unreachable(f"The token server gave no token (status {response.status_code}).")
    return token
