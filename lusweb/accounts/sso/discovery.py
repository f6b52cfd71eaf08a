"""What a provider says of itself."""

from collections.abc import Iterator
from typing import Any

import requests

from lusweb.accounts.models import IdentityProvider
from lusweb.accounts.sso.identities import unlinked_people
from lusweb.accounts.sso.rules import is_trusted
from lusweb.jobs.hosts import check_url
from lusweb.jobs.http import Outbound, trouble
from lusweb.storage.secrets import decrypt
from lusweb.web.errors import Refused

WELL_KNOWN = "/.well-known/openid-configuration"
NEEDED = ("issuer", "authorization_endpoint", "token_endpoint", "jwks_uri")
WAY_IN = (
    " It is required, so nobody can sign in until you set the old LUSWEB_SECRET_KEY, or run"
    " `lusweb sign-in-link ADMIN --allow-passwords`."
)


def discover(issuer: str) -> dict[str, Any]:
    try:
        with Outbound() as session:
            response = session.get(issuer + WELL_KNOWN)
        if response.status_code != 200:
            raise Refused(f"{issuer}{WELL_KNOWN} answered with status {response.status_code}.")
        metadata = response.json()
    except requests.RequestException as error:
        raise Refused(f"The provider at {issuer} {trouble(error)}.") from None
    if not isinstance(metadata, dict) or not all(
        isinstance(metadata.get(name), str) for name in NEEDED
    ):
        raise Refused(f"{issuer} does not describe itself as an OpenID Connect provider.")
    # Or one provider could pass itself off as another, and sign in as that one's people.
    if metadata["issuer"].rstrip("/") != issuer:
        raise Refused(
            f"The provider at {issuer} says that its issuer is {metadata['issuer'][:255]}."
        )
    check_url(metadata["authorization_endpoint"])
    check_url(metadata["token_endpoint"])
    return metadata


def lost_secrets() -> Iterator[str]:
    """For `lusweb restore`, which does not bring the secret key."""
    for provider in IdentityProvider.objects.select_related("service").order_by("created_at"):
        try:
            decrypt(provider.encrypted_secret)
        except Refused as refusal:
            way_in = WAY_IN if provider.is_required else ""
            yield f"Single sign-on of {provider.service}: {refusal}{way_in}"


def check_providers() -> Iterator[tuple[str, str]]:
    """For `lusweb doctor`. Only a sign-in can show that the client secret is still right."""
    for provider in IdentityProvider.objects.select_related("service").order_by("created_at"):
        lead = f"Single sign-on of {provider.service}:"
        try:
            decrypt(provider.encrypted_secret)
            discover(provider.issuer)
        except Refused as refusal:
            yield "problem", f"{lead} {refusal}"
            continue
        factor = "its own" if is_trusted(provider.issuer) else "our"
        yield "ok", f"{lead} {provider.issuer} answers, and {factor} second factor is used."
        if not provider.tested_at:
            yield "warning", f"{lead} it is offered to nobody until an admin has tested it."
        if provider.is_required and (count := unlinked_people(provider).count()):
            yield "warning", f"{lead} it is required. People not yet linked to it: {count}."
