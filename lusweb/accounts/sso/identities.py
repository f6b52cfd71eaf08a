"""Linking people to their accounts at a provider."""

from django.db import IntegrityError, transaction
from django.db.models import QuerySet

from lusweb.accounts.links import end_links
from lusweb.accounts.logins import end_logins_not_through
from lusweb.accounts.models import ApiToken, Identity, IdentityProvider, Membership, User
from lusweb.accounts.sso.rules import providers_of
from lusweb.audit.log import record
from lusweb.web.errors import Refused


def people_of(provider: IdentityProvider) -> QuerySet[User]:
    members = Membership.objects.filter(service=provider.service_id)
    return User.objects.filter(pk__in=members.values("user")).order_by("name")


def unlinked_people(provider: IdentityProvider) -> QuerySet[User]:
    return people_of(provider).exclude(identities__issuer=provider.issuer)


@transaction.atomic
def link(user: User, provider: IdentityProvider, subject: str, *, by: User) -> Identity:
    if not providers_of(user).filter(pk=provider.pk).exists():
        raise Refused(f"{user} is in no service that uses {provider}.")
    try:
        identity, is_new = user.identities.get_or_create(issuer=provider.issuer, subject=subject)
    except IntegrityError:
        raise Refused(
            f"That account at {provider} is linked to someone else here, or {user} is linked to "
            "another. An admin can unlink it."
        ) from None
    if is_new:
        end_links(User.objects.filter(pk=user.pk))
        record(by, "sso.linked", provider, user=user.username, provider_subject=subject)
    return identity


@transaction.atomic
def unlink(user: User, provider: IdentityProvider, *, by: User) -> None:
    """The logins and tokens that came of it end with it."""
    if user.identities.filter(issuer=provider.issuer).delete()[0]:
        record(by, "sso.unlinked", provider, user=user.username)


def drop_unused_identities(user: User) -> None:
    """After they leave a service, or it removes its provider."""
    user.identities.exclude(issuer__in=providers_of(user).values("issuer")).delete()


def end_other_ways_in(users: QuerySet[User], issuer: str) -> None:
    """They are refused from now on in any case. This keeps them ended if the rule is lifted."""
    end_links(users)
    ApiToken.objects.filter(user__in=users).exclude(identity__issuer=issuer).delete()
    end_logins_not_through(issuer, users)
