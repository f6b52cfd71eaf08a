"""Adding and removing the people of a service."""

from collections.abc import Collection
from contextlib import suppress
from uuid import UUID

from allauth.mfa.models import Authenticator
from django.db import transaction
from django.db.models import ProtectedError, QuerySet

from lusweb.accounts.links import end_links
from lusweb.accounts.logins import end_logins
from lusweb.accounts.models import IdentityProvider, Membership, Role, Service, User, is_never_blind
from lusweb.accounts.sso.identities import drop_unused_identities, end_other_ways_in
from lusweb.accounts.sso.rules import required_provider
from lusweb.audit.log import record
from lusweb.audit.models import Event
from lusweb.web.errors import Refused


@transaction.atomic
def set_roles(*, service: Service, user: User, roles: Collection[str], by: User | None) -> None:
    """The one way in which roles change. With none, the person leaves the service."""
    # Locked, or two admins could each step down, counting on the other.
    Service.objects.select_for_update().get(pk=service.pk)
    rows = list(user.memberships.filter(service=service).order_by("created_at"))
    before, after = {row.role for row in rows}, sorted(set(roles))
    if before == set(after):
        return
    # The first row stays, since open pages and the audit log name the person by its id.
    member = rows[0] if rows else Membership(service=service, user=user)
    action, was = "member.set" if after else "member.removed", ",".join(sorted(before))
    record(by, action, member, user=user.username, role=",".join(after), was=was)
    user.memberships.filter(service=service).delete()
    if after:
        member.role, *others = after
        member.save()
        for role in others:
            user.memberships.create(service=service, role=role)
    drop_unused_identities(user)
    if is_never_blind(before) and not is_never_blind(after):
        user.unblinded_periods.create(service=service)
    if Role.ADMIN in before and Role.ADMIN not in after:
        _keep_an_admin(service)
        _end_links_made_by(user, service)


@transaction.atomic
def add_colleague(*, service: Service, user: User, roles: Collection[str], by: User) -> None:
    """Someone who had left every service starts afresh, whenever it was that they left."""
    if not user.memberships.exists():
        _end_access(user)
    Service.objects.select_for_update().get(pk=service.pk)
    if provider := IdentityProvider.objects.filter(service=service, is_required=True).first():
        check_can_require(by, user, provider)
        end_other_ways_in(User.objects.filter(pk=user.pk), provider.issuer)
    set_roles(service=service, user=user, roles=roles, by=by)


@transaction.atomic
def remove_member(*, member: Membership, by: User) -> None:
    user, was_invited = member.user, member.user.is_invited
    set_roles(service=member.service, user=user, roles=(), by=by)
    end_links(User.objects.filter(pk=user.pk))
    if user.memberships.exists():  # Each request now finds this service closed.
        return
    _end_access(user)
    if was_invited and not Event.objects.filter(actor=user.username).exists():
        with suppress(ProtectedError):  # Otherwise the user name is free again.
            user.delete()


@transaction.atomic
def reset_sign_in(user: User, *, by: User | None) -> None:
    """For a lost phone. The password goes too, or it alone could enrol a new one."""
    _end_access(user)
    for member, _ in members(user.memberships.all()):
        record(by, "member.reset", member, user=user.username)


@transaction.atomic
def correct_person(*, member: Membership, name: str, email: str, phone: str, by: User) -> None:
    person = User.objects.filter(pk=member.user_id)
    if person.exclude(email=email).exists():  # A link may have gone to the wrong address.
        end_links(person)
    person.update(name=name, email=email, phone=phone)
    member.user.refresh_from_db()
    record(by, "member.corrected", member, user=member.user.username)


def check_manages(admin: User, user: User) -> None:
    """A link, or the address that links go to, also opens the user's other services."""
    if not set(user.roles) <= set(admin.services(Role.ADMIN)):
        raise Refused("This person also works in a service that you do not manage.")


def check_can_require(admin: User, user: User, provider: IdentityProvider) -> None:
    """It binds the whole account, and must not shut someone out of another admin's service."""
    if (other := required_provider(user)) and other.issuer != provider.issuer:
        raise Refused(f"{user} also works in a service that requires another provider.")
    is_linked = user.identities.filter(issuer=provider.issuer).exists()
    if not is_linked and user.memberships.exclude(service__in=admin.services(Role.ADMIN)).exists():
        raise Refused(
            f"{user} also works in a service that you do not manage, and must first link their "
            f"{provider} account, under Account."
        )


@transaction.atomic
def create_service(*, name: str, admin: User) -> Service:
    """Asked twice for one name, as by a double click, it gives the same service."""
    User.objects.select_for_update().get(pk=admin.pk)
    managed = Service.objects.filter(memberships__user=admin, memberships__role=Role.ADMIN)
    if existing := managed.filter(name=name).first():
        return existing
    service = Service.objects.create(name=name)
    set_roles(service=service, user=admin, roles=[Role.ADMIN], by=admin)
    return service


def members(rows: QuerySet[Membership]) -> list[tuple[Membership, set[str]]]:
    """Each person once for each service, by their first row, with all their roles in it."""
    found: dict[tuple[int, UUID], tuple[Membership, set[str]]] = {}
    for row in rows.select_related("user").order_by("user__name", "created_at"):
        _, roles = found.setdefault((row.user_id, row.service_id), (row, set()))
        roles.add(row.role)
    return list(found.values())


def known_colleagues(admin: User, service: Service) -> QuerySet[User]:
    """Who is or was in a service of this admin's, and so can be added to this one."""
    services = admin.services(Role.ADMIN)
    removals = Event.objects.filter(service_id__in=services, action="member.removed")
    left_at = dict(removals.order_by("id").values_list("detail__user", "at"))
    # A cancelled invitation's user name may since have gone to a stranger.
    leavers = [
        user.pk
        for user in User.objects.filter(username__in=left_at)
        if user.date_joined < left_at[user.username]
    ]
    present = Membership.objects.filter(service_id__in=services).values("user")
    known = User.objects.filter(pk__in=leavers) | User.objects.filter(pk__in=present)
    return known.exclude(memberships__service=service).order_by("name")


def _end_access(user: User) -> None:
    """All that lets them in. Password links end with the password that they were signed with."""
    user.set_unusable_password()
    user.save(update_fields=["password"])
    Authenticator.objects.filter(user=user).delete()
    user.identities.all().delete()
    user.tokens.all().delete()
    end_logins(user)


def _end_links_made_by(former_admin: User, service: Service) -> None:
    """An admin sees each link that they make, and could still use it."""
    end_links(User.objects.filter(memberships__service=service, link_made_by=former_admin))


def _keep_an_admin(service: Service) -> None:
    if not service.memberships.filter(role=Role.ADMIN).exists():
        raise Refused("A service needs an admin. Make someone else an admin first.")
