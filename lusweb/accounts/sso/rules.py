"""Which ways in are open to a person. Signing in, every login and every token ask here."""

from collections.abc import Iterable

from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.db.models import QuerySet

from lusweb.accounts.models import Identity, IdentityProvider, Service, User


def providers_of(user: User) -> QuerySet[IdentityProvider]:
    return IdentityProvider.objects.filter(service__in=user.memberships.values("service"))


def required_provider(user: User) -> IdentityProvider | None:
    """One service's rule binds the whole account. No person's services require different issuers."""
    return providers_of(user).filter(is_required=True).first()


def admits(user: User, identity: Identity | None) -> bool:
    """Whether they may come in as this identity or, with None, by their password."""
    required = required_provider(user)
    return required is None or (identity is not None and identity.issuer == required.issuer)


def is_trusted(issuer: str) -> bool:
    """Whether its second factor replaces ours."""
    return issuer in settings.SSO_TRUSTED_ISSUERS


def may_enrol(user: User, *, by_provider: bool) -> bool:
    """Someone who relies on a provider may never enrol, so their password alone must not let a thief."""
    return not is_mfa_enabled(user) and (by_provider or not user.identities.exists())


def may_use_password(user: User) -> bool:
    has_second_step = is_mfa_enabled(user) or may_enrol(user, by_provider=False)
    return admits(user, None) and (has_second_step or settings.IS_DEMO)


def may_link_by_invitation(user: User) -> bool:
    """A link, which goes by mail, must not take the place of a second factor that they have."""
    return may_enrol(user, by_provider=False)


def offered(providers: QuerySet[IdentityProvider]) -> Iterable[IdentityProvider]:
    """Those that have passed a test. Services that share a client share a button."""
    tested = providers.exclude(tested_at=None).order_by("name", "is_required")
    return {(each.issuer, each.client_id): each for each in tested}.values()


def is_required_everywhere() -> bool:
    required = IdentityProvider.objects.filter(is_required=True).values("service")
    return required.exists() and not Service.objects.exclude(pk__in=required).exists()
