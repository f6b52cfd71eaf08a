"""A login is valid from its second factor until it is idle or twelve hours old."""

import time
from typing import Any

from allauth.account.signals import password_changed
from allauth.mfa import signals as mfa
from allauth.mfa.utils import is_mfa_enabled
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
from django.dispatch import receiver
from django.http import HttpRequest, HttpResponseBase, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.utils import timezone

from lusweb.accounts.models import Role, User
from lusweb.audit.log import record_account
from lusweb.web.requests import View

BEGAN, ACTIVE, VERIFIED = "began_at", "active_at", "verified_user"
BEFORE_ENROLLING = ("mfa_activate_totp", "account_reauthenticate", "account_logout")
ACTIVITY_NOTED_EVERY_S = 30


def has_second_factor(session: SessionBase, user: User) -> bool:
    """Asked of the session, so that a stolen password's login gains nothing when its owner enrols."""
    return settings.IS_DEMO or session.get(VERIFIED) == user.pk


def idle_limit_s(user: User) -> int:
    """Any role but a nurse's brings the limit of a desk."""
    return settings.NURSE_IDLE_S if user.roles_anywhere == {Role.NURSE} else settings.IDLE_S


def has_run_out(session: SessionBase, user: User) -> bool:
    idle_s = idle_limit_s(user)
    ends = session.get(BEGAN, 0) + settings.SESSION_COOKIE_AGE, session.get(ACTIVE, 0) + idle_s
    return time.time() > min(ends)


def valid_logins_only(answer: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        user, session = request.user, request.session
        if not isinstance(user, User):
            return answer(request)
        is_verified = has_second_factor(session, user)
        if has_run_out(session, user) or (not is_verified and is_mfa_enabled(user)):
            logout(request)
        elif is_verified or request.path in map(reverse, BEFORE_ENROLLING):
            _note_activity(request)
        elif request.path.startswith("/api/"):
            return JsonResponse({"detail": "Set up your authenticator app first."}, status=401)
        else:
            return redirect("mfa_activate_totp")
        return answer(request)

    return middleware


def _note_activity(request: HttpRequest) -> None:
    """Pages also fetch by themselves, so they say how long ago their user last did anything."""
    header = request.headers.get("X-Idle-Seconds", "")
    active = time.time() - (int(header[:9]) if header.isdecimal() else 0)
    if active > request.session[ACTIVE] + ACTIVITY_NOTED_EVERY_S:
        request.session[ACTIVE] = active


def end_logins(user: User, *, but: str | None = None) -> None:
    """`but` is the key of a session to spare."""
    unexpired = Session.objects.filter(expire_date__gt=timezone.now()).exclude(pk=but)
    for session in unexpired.iterator():
        if session.get_decoded().get(SESSION_KEY) == str(user.pk):
            session.delete()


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
