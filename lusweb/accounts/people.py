"""Adding and removing the people of a service."""

from allauth.mfa.models import Authenticator
from django.db import transaction

from lusweb.accounts.logins import end_logins
from lusweb.accounts.models import Membership, Role, Service, User
from lusweb.audit.log import record
from lusweb.audit.models import Event
from lusweb.core.errors import Refused


@transaction.atomic
def add_member(*, service: Service, user: User, role: str, by: User | None) -> None:
    member, _ = Membership.objects.update_or_create(
        service=service, user=user, defaults={"role": role}
    )
    record(by, "member.set", member, user=user.username, role=role)
    _keep_an_admin(service, had_one=by is not None)


@transaction.atomic
def remove_member(*, member: Membership, by: User) -> None:
    record(by, "member.removed", member, user=member.user.username)
    member.delete()
    _keep_an_admin(member.service, had_one=True)
    if not member.user.memberships.exists():  # Otherwise each request finds this service closed.
        end_logins(member.user)


@transaction.atomic
def reset_sign_in(user: User, *, by: User | None) -> None:
    """For a lost phone. The password goes too, or it alone could enrol a new one."""
    user.set_unusable_password()
    user.save(update_fields=["password"])
    Authenticator.objects.filter(user=user).delete()
    end_logins(user)
    for member in user.memberships.all():
        record(by, "member.reset", member, user=user.username)


@transaction.atomic
def create_service(*, name: str, admin: User) -> Service:
    service = Service.objects.create(name=name)
    add_member(service=service, user=admin, role=Role.ADMIN, by=admin)
    return service


def known_colleague(admin: User, username: str) -> User | None:
    """Someone who is or was in a service of this admin's, and so can be added to another."""
    services = admin.services(Role.ADMIN)
    once = Event.objects.filter(service_id__in=services, action="member.set", detail__user=username)
    now = Membership.objects.filter(service_id__in=services, user__username=username)
    return User.objects.filter(username=username).first() if now.exists() or once.exists() else None


def _keep_an_admin(service: Service, *, had_one: bool) -> None:
    if had_one and not service.memberships.filter(role=Role.ADMIN).exists():
        raise Refused("A service needs an admin. Make someone else an admin first.")
