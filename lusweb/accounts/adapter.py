import time
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.stages import AuthenticateStage
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from lusweb.accounts.logins import BEGAN, IDENTITY, ISSUER, identity_of
from lusweb.accounts.models import User
from lusweb.accounts.sso import rules
from lusweb.audit.log import record_account

JUST_NOW_S = 300


class SecondFactor(AuthenticateStage):
    def handle(self) -> Any:
        is_replaced = rules.is_trusted((self.login.signal_kwargs or {}).get(ISSUER, ""))
        return (None, True) if is_replaced else super().handle()


def _refusal(user: User, through: dict[str, Any]) -> str | None:
    if not (user.is_active and user.roles):
        return "You are not in any service. Ask an admin to add you."
    identity = identity_of(through, user)
    if not rules.admits(user, identity):
        return f"Your service requires you to sign in with {rules.required_provider(user)}."
    if not (identity or rules.may_use_password(user)):
        return "You have no authenticator app here, so use single sign-on."
    return None


class ByInvitation(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def pre_login(self, request: HttpRequest, user: Any, **kwargs: Any) -> HttpResponse | None:
        """A login through a provider has its identity and its issuer in `signal_kwargs`."""
        if refusal := _refusal(user, kwargs["signal_kwargs"] or {}):
            messages.error(request, refusal)
            return redirect("account_login")
        return None

    def get_login_stages(self) -> list[str]:
        return [f"{__name__}.SecondFactor"]

    def post_login(self, request: HttpRequest, user: Any, **kwargs: Any) -> HttpResponse:
        if IDENTITY in (through := kwargs["signal_kwargs"] or {}):
            request.session.update({name: through[name] for name in (IDENTITY, ISSUER)})
            record_account(user, "login.by_provider", issuer=through[ISSUER])
        return super().post_login(request, user, **kwargs)

    def get_reauthentication_methods(self, user: Any) -> list[dict[str, str]]:
        if IDENTITY in self.request.session:
            return [{"id": "sso", "description": "Sign in again", "url": reverse("sso-confirm")}]
        return super().get_reauthentication_methods(user)

    def is_reauthentication_required(self, *, app: str) -> bool:
        """Not of someone who has only just signed in."""
        return time.time() - self.request.session.get(BEGAN, 0) > JUST_NOW_S

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        messages.success(request, "Your password is changed, and your other logins have ended.")
        return "/account/"

    def add_message(self, *args: Any, **kwargs: Any) -> None:
        """Being signed in or out is plain from the page itself."""
