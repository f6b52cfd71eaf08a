"""Pages that send someone to a provider, and the page that they come back to."""

from functools import wraps
from typing import Any
from uuid import UUID

from allauth.account.decorators import reauthentication_required
from allauth.account.utils import get_next_redirect_url, perform_login
from allauth.core import ratelimit
from django.contrib import messages
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from lusweb.accounts import links
from lusweb.accounts.access import require, user_of
from lusweb.accounts.logins import identity_of
from lusweb.accounts.models import Identity, IdentityProvider, Role, User
from lusweb.accounts.sso import identities, providers, rules
from lusweb.accounts.sso.protocol import come_back, leave_for
from lusweb.audit.log import record
from lusweb.web.errors import Refused


def explaining_refusals(view: Any) -> Any:
    @wraps(view)
    def explained(request: HttpRequest, **arguments: Any) -> HttpResponse:
        try:
            return view(request, **arguments)
        except Refused as refusal:
            user, service_id = request.user, arguments.get("service_id")
            is_admin = isinstance(user, User) and service_id in user.services(Role.ADMIN)
            page = {"reason": str(refusal), "managed": service_id if is_admin else None}
            return render(request, "accounts/sso/refused.html", page, status=401)

    return explained


def _tested(service_id: UUID) -> IdentityProvider:
    return get_object_or_404(IdentityProvider.objects.exclude(tested_at=None), service=service_id)


@login_not_required
@require_POST
@explaining_refusals
def sign_in(request: HttpRequest, service_id: UUID) -> HttpResponse:
    """From the sign-in page or, with its link's `user` and `token`, from an invitation."""
    if refusal := ratelimit.consume_or_429(request, action="login"):
        return refusal
    errand = {"next": get_next_redirect_url(request)}
    if token := request.POST.get("token"):
        errand |= {"invited": request.POST.get("user", "")[:18], "token": token[:100]}
    return leave_for(request, _tested(service_id), **errand)


@explaining_refusals
def confirm(request: HttpRequest) -> HttpResponse:
    """Where a password's login is asked for that again, this one signs in again."""
    user = user_of(request)
    if not (identity := identity_of(request.session, user)):
        return redirect("mfa_index")
    provider = rules.providers_of(user).filter(issuer=identity.issuer).earliest("created_at")
    return leave_for(request, provider, next=get_next_redirect_url(request))


@reauthentication_required
@explaining_refusals
def link_own(request: HttpRequest, service_id: UUID) -> HttpResponse:
    require(user := user_of(request), service_id)
    provider = _tested(service_id)
    if request.method == "POST":
        return leave_for(request, provider, linking=user.pk)
    page = {
        "title": f"Link your {provider} account",
        "lead": f"Sign in at {provider} as yourself. From then on, that account signs you in here.",
        "action": f"Go to {provider}",
        "back": reverse("mfa_index"),
    }
    return render(request, "accounts/form.html", page)


@login_not_required
@explaining_refusals
def returned(request: HttpRequest, service_id: UUID) -> HttpResponse:
    provider = get_object_or_404(IdentityProvider, service=service_id)
    subject, errand = come_back(request, provider)
    if "testing" in errand:
        admin = _still_signed_in(request, errand["testing"])
        require(admin, service_id, Role.ADMIN)
        providers.note_tested(provider, by=admin)
        messages.success(request, f"It works. {provider} signed in the subject {subject}.")
        return redirect(f"{reverse('sso-settings')}?service={service_id}")
    if "linking" in errand:
        user = _still_signed_in(request, errand["linking"])
        identities.link(user, provider, subject, by=user)
        messages.success(request, f"Your {provider} account now signs you in.")
        return redirect("mfa_index")
    if "invited" in errand:
        _accept_invitation(provider, subject, errand["invited"], errand["token"])
    if not (identity := Identity.objects.filter(issuer=provider.issuer, subject=subject).first()):
        record(None, "login.failed", provider, step="subject", provider_subject=subject)
        page = {"provider": provider, "subject": subject}
        return render(request, "accounts/sso/unknown.html", page, status=401)
    if request.user.is_authenticated:  # No second factor carries over from that login.
        logout(request)
    through = {"identity": str(identity.pk), "issuer": identity.issuer}
    return perform_login(request, identity.user, redirect_url=errand["next"], signal_kwargs=through)


def _still_signed_in(request: HttpRequest, user_id: int) -> User:
    if request.user.pk != user_id:
        raise Refused("You were signed out meanwhile. Sign in, and start again.")
    return user_of(request)


@transaction.atomic
def _accept_invitation(provider: IdentityProvider, subject: str, user_id: str, token: str) -> None:
    # Locked, or a removal at this very moment would be undone by the new identity.
    user = User.objects.select_for_update().filter(pk=user_id if user_id.isdecimal() else 0).first()
    if not (user and links.opens(user, token) and rules.may_link_by_invitation(user)):
        raise Refused("That link no longer works. Ask your admin for another.")
    identities.link(user, provider, subject, by=user)
