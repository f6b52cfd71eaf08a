"""Setting up a service's provider, and requiring it."""

from django.db import transaction
from django.utils import timezone

from lusweb.accounts.models import IdentityProvider, Service, User
from lusweb.accounts.people import check_can_require
from lusweb.accounts.sso import identities
from lusweb.audit.log import record
from lusweb.storage.secrets import encrypt
from lusweb.web.errors import Refused


def provider_of(service: Service) -> IdentityProvider | None:
    return IdentityProvider.objects.filter(service=service).first()


def _locked(service: Service) -> IdentityProvider | None:
    """By the lock that a change of roles takes."""
    Service.objects.select_for_update().get(pk=service.pk)
    return provider_of(service)


def _existing(service: Service) -> IdentityProvider:
    if not (provider := _locked(service)):
        raise Refused("This service has no provider.")
    return provider


def _check_has_password(admin: User) -> None:
    if not admin.has_usable_password():
        raise Refused("You have no password, so this could lock you out. Ask an admin who has one.")


@transaction.atomic
def save_provider(
    service: Service, *, name: str, issuer: str, client_id: str, secret: str, by: User
) -> None:
    """With no secret, the stored one stays, but it is never sent to another issuer."""
    provider = _locked(service) or IdentityProvider(service=service)
    if (issuer, client_id) != (provider.issuer, provider.client_id):
        if provider.is_required:
            raise Refused("Stop requiring single sign-on before you change its issuer or client.")
        if not secret:
            raise Refused("Give the client secret. A new issuer or client needs its own.")
        linked = identities.people_of(provider).filter(identities__issuer=provider.issuer)
        if issuer != provider.issuer and linked.exists():
            raise Refused("People are linked to the present issuer. Remove this provider first.")
        _check_has_password(by)
        provider.tested_at = None
    provider.name, provider.issuer, provider.client_id = name, issuer, client_id
    provider.encrypted_secret = encrypt(secret) or provider.encrypted_secret
    provider.save()
    record(by, "sso.changed", provider, issuer=issuer)


def note_tested(provider: IdentityProvider, *, by: User) -> None:
    same = {"issuer": provider.issuer, "client_id": provider.client_id}
    IdentityProvider.objects.filter(pk=provider.pk, **same).update(tested_at=timezone.now())
    record(by, "sso.tested", provider)


@transaction.atomic
def remove_provider(service: Service, *, by: User) -> None:
    if (provider := _existing(service)).is_required:
        raise Refused("Stop requiring single sign-on before you remove it.")
    _check_has_password(by)
    record(by, "sso.removed", provider)
    provider.delete()
    for user in identities.people_of(provider):
        identities.drop_unused_identities(user)


@transaction.atomic
def require_provider(service: Service, *, by: User) -> None:
    if (provider := _existing(service)).is_required:
        return
    if not (provider.tested_at and by.identities.filter(issuer=provider.issuer).exists()):
        raise Refused("Test it and link your own account first, or you would be locked out.")
    for user in (people := identities.people_of(provider)):
        check_can_require(by, user, provider)
    provider.is_required = True
    provider.save()
    identities.end_other_ways_in(people, provider.issuer)
    record(by, "sso.required", provider)


@transaction.atomic
def stop_requiring(service: Service, *, by: User | None) -> None:
    if (provider := _existing(service)).is_required:
        provider.is_required = False
        provider.save()
        record(by, "sso.optional", provider)
