"""The page on which an admin sets up single sign-on."""

from uuid import UUID

from django import forms
from django.contrib import messages
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_POST

from lusweb.accounts import people
from lusweb.accounts.access import chosen_service, lookup, user_of
from lusweb.accounts.forms import Plain
from lusweb.accounts.models import Identity, IdentityProvider, Membership, Role, Service
from lusweb.accounts.sso import identities, providers
from lusweb.accounts.sso.discovery import WELL_KNOWN
from lusweb.accounts.sso.protocol import leave_for, redirect_uri
from lusweb.accounts.sso.rules import is_trusted
from lusweb.jobs.hosts import check_url
from lusweb.web.errors import Refused

ACTS = {
    "require": (providers.require_provider, "Single sign-on is now required."),
    "relax": (providers.stop_requiring, "Those who have a password can use it again."),
    "remove": (providers.remove_provider, "Single sign-on is removed."),
}


class ProviderForm(Plain, forms.Form):
    name = forms.CharField(max_length=60, help_text="As it appears after “Sign in with”.")
    issuer = forms.CharField(
        max_length=255,
        widget=forms.URLInput,
        help_text="Such as https://login.example.org/realms/staff.",
    )
    client_id = forms.CharField(label="Client ID", max_length=191)
    secret = forms.CharField(
        label="Client secret",
        max_length=2000,
        required=False,
        widget=forms.PasswordInput(attrs={"autocomplete": "new-password"}),
        help_text="It is stored encrypted and never shown again. Leave it empty to keep it.",
    )

    def clean_issuer(self) -> str:
        issuer: str = self.cleaned_data["issuer"].removesuffix(WELL_KNOWN).rstrip("/")
        if "?" in issuer or "#" in issuer:
            raise forms.ValidationError("An issuer's address has no ? or # in it.")
        try:
            check_url(issuer)
        except Refused as refusal:
            raise forms.ValidationError(str(refusal)) from None
        return issuer


class SubjectForm(forms.Form):
    subject = forms.CharField(max_length=255)


def _back(service_id: UUID) -> HttpResponse:
    return redirect(f"{reverse('sso-settings')}?service={service_id}")


@sensitive_post_parameters("secret")
def settings_page(request: HttpRequest) -> HttpResponse:
    service, admin = chosen_service(request, Role.ADMIN), user_of(request)
    provider = providers.provider_of(service)
    form = ProviderForm(request.POST or None, initial=model_to_dict(provider) if provider else None)
    if form.is_valid():
        try:
            providers.save_provider(service, by=admin, **form.cleaned_data)
            messages.success(request, "Saved. Now test it.")
            return _back(service.pk)
        except Refused as refusal:
            form.add_error(None, str(refusal))
    page = {"service": service, "form": form, "redirect_uri": redirect_uri(service.pk)}
    if provider:
        linked = Identity.objects.filter(issuer=provider.issuer)
        subjects = dict(linked.values_list("user", "subject"))
        members = [member for member, _ in people.members(service.memberships.all())]
        page |= {
            "provider": provider,
            "is_trusted": is_trusted(provider.issuer),
            "is_own_linked": admin.pk in subjects,
            "members": [(member, subjects.get(member.user_id)) for member in members],
            "unlinked": sum(member.user_id not in subjects for member in members),
        }
    return render(request, "accounts/sso/settings.html", page)


@require_POST
def change_provider(request: HttpRequest, service_id: UUID) -> HttpResponse:
    service = lookup(Service.objects.all(), admin := user_of(request), service_id, Role.ADMIN)
    asked = request.POST.get("act", "")
    try:
        if asked in ACTS:
            act, done = ACTS[asked]
            act(service, by=admin)
            messages.success(request, done)
        elif asked == "test" and (provider := providers.provider_of(service)):
            return leave_for(request, provider, testing=admin.pk)
    except Refused as refusal:
        messages.error(request, str(refusal))
    return _back(service_id)


@require_POST
def change_identity(request: HttpRequest, member_id: UUID) -> HttpResponse:
    member = lookup(Membership.objects.all(), admin := user_of(request), member_id, Role.ADMIN)
    provider = get_object_or_404(IdentityProvider, service=member.service_id)
    try:
        people.check_manages(admin, user := member.user)
        if user == admin:
            raise Refused("Link your own account under Account. Another admin can unlink it.")
        if request.POST.get("act") == "unlink":
            identities.unlink(user, provider, by=admin)
            messages.success(request, f"{provider} no longer signs in {user}.")
        elif (form := SubjectForm(request.POST)).is_valid():
            identities.link(user, provider, form.cleaned_data["subject"], by=admin)
            messages.success(request, f"{user} can now sign in with {provider}.")
        else:
            raise Refused("Give the subject, of at most 255 characters.")
    except Refused as refusal:
        messages.error(request, str(refusal))
    return _back(member.service_id)
