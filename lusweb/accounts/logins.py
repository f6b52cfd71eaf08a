"""A login is valid from its second factor until it is idle or twelve hours old, or its way in closes."""

import time
from collections.abc import Iterator
from typing import Any

from allauth.account.signals import password_changed
from allauth.mfa import signals as mfa
from django.conf import settings
from django.contrib.auth import (
    SESSION_KEY,
    logout,
    user_logged_in,
    user_logged_out,
    user_login_failed,
)
from django.contrib.sessions.backends.base import SessionBase
from django.contrib.sessions.models import Session
from django.db.models import QuerySet
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone

from lusweb.accounts.models import Identity, Role, User
from lusweb.accounts.sso.rules import admits, is_trusted, may_enrol
from lusweb.audit.log import record_account
from lusweb.web.requests import View

BEGAN, ACTIVE, VERIFIED = "began_at", "active_at", "verified_user"
IDENTITY, ISSUER = "identity", "issuer"  # of a login through a provider
SSO_PAGES = "/login/sso/"
BEFORE_ENROLLING = ("mfa_activate_totp", "account_reauthenticate", "account_logout")
ACTIVITY_NOTED_EVERY_S = 30


def has_second_factor(session: SessionBase, user: User) -> bool:
    """Asked of the session, so that a stolen password's login gains nothing when its owner enrols."""
    is_verified = session.get(VERIFIED) == user.pk or is_trusted(session.get(ISSUER, ""))
    return settings.IS_DEMO or is_verified


def identity_of(session: SessionBase | dict[str, Any], user: User) -> Identity | None:
    return user.identities.filter(pk=session[IDENTITY]).first() if IDENTITY in session else None


def idle_limit_s(user: User) -> int:
    """Any role but a nurse's brings the limit of a desk."""
    return settings.NURSE_IDLE_S if user.roles_anywhere == {Role.NURSE} else settings.IDLE_S


def has_run_out(session: SessionBase, user: User) -> bool:
    idle_s = idle_limit_s(user)
    ends = session.get(BEGAN, 0) + settings.SESSION_COOKIE_AGE, session.get(ACTIVE, 0) + idle_s
    return time.time() > min(ends)


def has_ended(session: SessionBase, user: User) -> bool:
    identity = identity_of(session, user)
    is_unlinked = IDENTITY in session and identity is None
    return has_run_out(session, user) or is_unlinked or not admits(user, identity)


def valid_logins_only(answer: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        user, session = request.user, request.session
        if not isinstance(user, User):
            return answer(request)
        is_verified = has_second_factor(session, user)
        can_go_on = is_verified or may_enrol(user, by_provider=IDENTITY in session)
        if has_ended(session, user) or not can_go_on:
            logout(request)
        elif is_verified or _is_before_enrolling(request.path):
            _note_activity(request)
        elif request.path.startswith("/api/"):
            return JsonResponse({"detail": "Set up your authenticator app first."}, status=401)
        else:
            return redirect("mfa_activate_totp")
        return answer(request)

    return middleware


def _is_before_enrolling(path: str) -> bool:
    return path in map(reverse, BEFORE_ENROLLING) or path.startswith(SSO_PAGES)


def _note_activity(request: HttpRequest) -> None:
    """Pages also fetch by themselves, so they say how long ago their user last did anything."""
    header = request.headers.get("X-Idle-Seconds", "")
    active = time.time() - (int(header[:9]) if header.isdecimal() else 0)
    if active > request.session[ACTIVE] + ACTIVITY_NOTED_EVERY_S:
        request.session[ACTIVE] = active


def end_logins(user: User, *, but: str | None = None) -> None:
    """`but` is the key of a session to spare."""
    for session, held in _logins():
        if held.get(SESSION_KEY) == str(user.pk) and session.pk != but:
            session.delete()


def end_logins_not_through(issuer: str, users: QuerySet[User]) -> None:
    keys = {str(pk) for pk in users.values_list("pk", flat=True)}
    for session, held in _logins():
        if held.get(SESSION_KEY) in keys and held.get(ISSUER) != issuer:
            session.delete()


def _logins() -> Iterator[tuple[Session, dict[str, Any]]]:
    for session in Session.objects.filter(expire_date__gt=timezone.now()).iterator():
        yield session, session.get_decoded()


@receiver(user_logged_in)
def _began(request: HttpRequest, user: User, **kwargs: Any) -> None:
    request.session[BEGAN] = request.session[ACTIVE] = time.time()
    record_account(user, "login.began")


@receiver(user_logged_out)
def _ended(request: HttpRequest, user: User | None, **kwargs: Any) -> None:
    request.session.flush()  # First, since the event makes sockets check their logins.
    if user:
        record_account(user, "login.ended")


@receiver(password_changed)
def _changed(user: User, **kwargs: Any) -> None:
    record_account(user, "password.set")


@receiver([mfa.authenticator_used, mfa.authenticator_added])
def _verified(request: HttpRequest, user: User, **kwargs: Any) -> None:
    request.session[VERIFIED] = user.pk


@receiver([mfa.authenticator_added, mfa.authenticator_reset])
def _enrolled(user: User, authenticator: Any, **kwargs: Any) -> None:
    record_account(user, "login.enrolled", kind=authenticator.type)


@receiver(mfa.authentication_failed)
def _wrong_code(user: User, **kwargs: Any) -> None:
    record_account(user, "login.failed", step="code")


@receiver(user_login_failed)
def _wrong_password(credentials: dict[str, str], **kwargs: Any) -> None:
    if user := User.objects.filter(username__iexact=credentials.get("username", "")).first():
        record_account(user, "login.failed", step="password")
