"""Who is asking, and what their role lets them do."""

from typing import Any, TypeVar, cast
from uuid import UUID

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from rest_framework.request import Request

from lusweb.accounts.logins import has_second_factor
from lusweb.accounts.models import Role, Service, User

Row = TypeVar("Row", bound=Model)


def user_of(request: Any) -> User:
    """Middleware and the API's permissions have already turned anonymous requests away."""
    return cast(User, request.user)


def require(user: User, service_id: UUID, *roles: str) -> None:
    if service_id not in user.roles:
        raise Http404
    if roles and not user.has_role(service_id, *roles):
        raise PermissionDenied(f"Only a {' or '.join(roles)} can do this.")


def lookup(rows: QuerySet[Row], user: User, pk: UUID, *roles: str) -> Row:
    """One lookup that also authorises: 404 outside the user's services, 403 for another role."""
    row = get_object_or_404(rows, pk=pk)
    require(user, row.service_id, *roles)  # type: ignore[attr-defined]
    return row


def services_of(user: User, *roles: str) -> list[UUID]:
    if not (services := user.services(*roles)):
        raise PermissionDenied(f"This is for a {' or '.join(roles)}.")
    return services


def chosen_service(request: HttpRequest, role: str) -> Service:
    """The service that `?service=` last named, or else the user's first in that role."""
    services = {str(pk) for pk in services_of(user_of(request), role)}
    if asked := request.GET.get("service"):
        if asked not in services:
            raise Http404
        request.session["service"] = asked
    kept = request.session.get("service")
    return Service.objects.get(pk=kept if kept in services else user_of(request).services(role)[0])


def navigation(request: HttpRequest) -> dict[str, Any]:
    user = getattr(request, "user", None)
    is_signed_in = isinstance(user, User) and has_second_factor(request.session, user)
    managed = user_of(request).services(Role.ADMIN) if is_signed_in else []
    return {
        "is_signed_in": is_signed_in,
        "roles": user_of(request).roles_anywhere if is_signed_in else set(),
        "is_demo": settings.IS_DEMO,
        "managed_services": Service.objects.filter(pk__in=managed) if len(managed) > 1 else (),
    }


def managed_service(request: Request, service_id: UUID) -> Service:
    return lookup(Service.objects.all(), user_of(request), service_id, Role.ADMIN)
