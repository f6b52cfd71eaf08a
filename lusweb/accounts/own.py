"""A user's own account: their phone number, their second factor and their API tokens."""

from uuid import UUID

from allauth.account import views as allauth
from allauth.account.decorators import reauthentication_required
from allauth.mfa.models import Authenticator
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.views.decorators.http import require_POST
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts import tokens
from lusweb.accounts.access import user_of
from lusweb.accounts.forms import PhoneForm, TokenForm
from lusweb.accounts.logins import VERIFIED, end_logins, identity_of
from lusweb.accounts.models import Role, User
from lusweb.accounts.sso import rules
from lusweb.audit.log import record_account
from lusweb.web.errors import Refused


def account_page(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form = PhoneForm(request.POST or None, initial={"phone": user.phone})
    if form.is_valid():
        User.objects.filter(pk=user.pk).update(**form.cleaned_data)
        record_account(user, "phone.set")
        messages.success(request, "Your phone number is saved.")
        return redirect("mfa_index")
    codes = Authenticator.objects.filter(user=user, type=Authenticator.Type.RECOVERY_CODES).first()
    issuers = set(user.identities.values_list("issuer", flat=True))
    providers = rules.offered(rules.providers_of(user))
    page = {
        "form": form,
        "providers": [(provider, provider.issuer in issuers) for provider in providers],
        "has_password": _has_password(user),
        "codes_left": len(codes.wrap().get_unused_codes()) if codes else None,
        "tokens": user.tokens.order_by("created_at"),
    }
    return render(request, "accounts/account.html", page)


def _has_password(user: User) -> bool:
    return user.has_usable_password() and rules.admits(user, None)


def change_password(request: HttpRequest) -> HttpResponse:
    if not _has_password(user_of(request)):
        return redirect("mfa_index")
    return allauth.password_change(request)


@reauthentication_required
def new_token(request: HttpRequest) -> HttpResponse:
    form = TokenForm(request.POST or None)
    if form.is_valid():
        try:
            identity = identity_of(request.session, user := user_of(request))
            token = tokens.issue_token(user, identity=identity, **form.cleaned_data)
            return render(request, "accounts/token.html", {"token": token})
        except Refused as refusal:
            form.add_error(None, str(refusal))
    page = {"title": "New API token", "action": "Make the token", "form": form}
    return render(request, "accounts/form.html", page)


@require_POST
def revoke_token(request: HttpRequest, token_id: UUID) -> HttpResponse:
    tokens.revoke_token(get_object_or_404(user_of(request).tokens, pk=token_id))
    messages.success(request, "The token is revoked.")
    return redirect("mfa_index")


@reauthentication_required
def change_phone(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        lead = (
            "Your present app and recovery codes stop working, and you are signed out everywhere "
            "but here. You then set up the new app."
        )
        page = {"title": "Move to another phone", "lead": lead, "action": "Go on"}
        return render(request, "accounts/form.html", page)
    Authenticator.objects.filter(user=(user := user_of(request))).delete()
    request.session.pop(VERIFIED, None)
    request.session.cycle_key()
    end_logins(user, but=request.session.session_key)
    record_account(user, "login.unenrolled")
    return redirect("mfa_activate_totp")


class MeSerializer(serializers.Serializer):
    username = serializers.CharField()
    roles = serializers.DictField(
        child=serializers.CharField(),
        help_text="By each service's id, the widest role: admin, then physician, then nurse.",
    )
    all_roles = serializers.DictField(
        child=serializers.ListField(child=serializers.CharField()),
        help_text="By each service's id, every role.",
    )


class Me(APIView):
    @extend_schema(responses=MeSerializer)
    def get(self, request: Request) -> Response:
        """Who the caller is, and their services."""
        user = user_of(request)
        held = {pk: sorted(roles, key=Role.values.index) for pk, roles in user.roles.items()}
        widest = {pk: roles[-1] for pk, roles in held.items()}
        me = {"username": user.username, "roles": widest, "all_roles": held}
        return Response(MeSerializer(me).data)
