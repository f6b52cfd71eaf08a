import time
from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from lusweb.accounts.logins import BEGAN

JUST_NOW_S = 300


class ByInvitation(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def pre_login(self, request: HttpRequest, user: Any, **kwargs: Any) -> HttpResponse | None:
        if user.is_active and user.roles:
            return None
        messages.error(request, "You are not in any service. Ask an admin to add you.")
        return redirect("account_login")

    def is_reauthentication_required(self, *, app: str) -> bool:
        """Not of someone who has only just signed in."""
        return time.time() - self.request.session.get(BEGAN, 0) > JUST_NOW_S

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        messages.success(request, "Your password is changed, and your other logins have ended.")
        return "/account/"

    def add_message(self, *args: Any, **kwargs: Any) -> None:
        """Being signed in or out is plain from the page itself."""
