"""Pages for getting in."""

import threading
from typing import Any

from allauth.account.views import LoginView
from allauth.core import ratelimit
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.crypto import constant_time_compare

from lusweb.accounts import links, people
from lusweb.accounts.access import user_of
from lusweb.accounts.forms import FirstAdminForm, ForgottenForm, PasswordForm
from lusweb.accounts.models import IdentityProvider, Role, User
from lusweb.accounts.sso import rules
from lusweb.audit.log import record_account

# Someone with several roles starts at the first, so that patients come before paperwork.
HOMES = {Role.PHYSICIAN: "worklist", Role.NURSE: "visit", Role.ADMIN: "dashboard"}


def home(request: HttpRequest) -> HttpResponse:
    for held in user_of(request).roles.values():
        return redirect(next(page for role, page in HOMES.items() if role in held))
    raise PermissionDenied("You are not in any service. Ask an admin to add you.")


class SignIn(LoginView):
    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs) | {
            "providers": rules.offered(IdentityProvider.objects.all()),
            "has_passwords": not rules.is_required_everywhere(),
        }


@login_not_required
@transaction.atomic
def setup(request: HttpRequest, token: str) -> HttpResponse:
    expected = links.setup_token()
    if not expected or not constant_time_compare(token, expected):
        raise Http404
    form = FirstAdminForm(request.POST or None)
    if form.is_valid():
        admin = form.save()
        people.create_service(name=form.cleaned_data["service"], admin=admin)
        login(request, admin)
        return redirect("people")
    page = {"title": "Create the first admin", "action": "Create", "form": form}
    return render(request, "accounts/form.html", page)


@login_not_required
@transaction.atomic
def join(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    # Locked, or a removal at this very moment would be undone by the new password.
    user = User.objects.select_for_update().filter(pk=user_id).first()
    if not (user and links.opens(user, token)):
        return render(request, "accounts/ended_link.html", status=404)
    providers = rules.providers_of(user)
    form = None
    if required := rules.required_provider(user):
        providers = providers.filter(issuer=required.issuer)
    elif (form := PasswordForm(user, request.POST or None)).is_valid():
        form.save()
        record_account(user, "password.set")
        messages.success(request, f"Your password is set. Sign in as {user.username}.")
        return redirect("account_login")
    offered = rules.offered(providers) if rules.may_link_by_invitation(user) else ()
    page = {"invited": user, "token": token, "form": form, "providers": offered}
    return render(request, "accounts/join.html", page)


@login_not_required
def forgotten(request: HttpRequest) -> HttpResponse:
    """The answer does not tell whether the user exists, nor wait for mail. The second factor stays."""
    form = ForgottenForm(request.POST or None)
    if settings.EMAIL_HOST and form.is_valid():
        name = form.cleaned_data["username"].lower()
        if refusal := ratelimit.consume_or_429(request, action="reset_password", key=name):
            return refusal
        user = User.objects.filter(username__iexact=name).first()
        if user and user.roles and user.email and rules.may_use_password(user):
            link = links.new_link(user, by=None)
            threading.Thread(target=links.mail_link, args=[user, link]).start()
        messages.info(
            request, "If that user has an email address here, a link is on its way to it."
        )
        return redirect("account_login")
    page = {"title": "Forgotten password", "action": "Send me a link", "form": form}
    return render(
        request, "accounts/forgotten.html", page | {"can_mail": bool(settings.EMAIL_HOST)}
    )
