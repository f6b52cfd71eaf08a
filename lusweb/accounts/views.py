"""Pages for an admin to manage a service's people."""

from uuid import UUID

from django.contrib import messages
from django.db import transaction
from django.forms import model_to_dict
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from lusweb.accounts import links, people
from lusweb.accounts.access import chosen_service, lookup, user_of
from lusweb.accounts.forms import (
    ColleagueForm,
    InviteForm,
    PersonForm,
    RolesForm,
)
from lusweb.accounts.models import Membership, Role, User
from lusweb.accounts.sso.providers import provider_of
from lusweb.accounts.sso.rules import required_provider
from lusweb.audit.log import record
from lusweb.web.errors import Refused


def _offer_link(request: HttpRequest, user: User) -> None:
    link = links.new_link(user, by=user_of(request))
    is_mailed = links.mail_link(user, link, required_provider(user))
    lead = f"This link has been mailed to {user.email}" if is_mailed else f"Send {user} this link"
    messages.info(
        request, f"{lead}. It works once, within three days, and no earlier one does: {link}"
    )


def people_page(request: HttpRequest) -> HttpResponse:
    service, admin = chosen_service(request, Role.ADMIN), user_of(request)
    known, is_colleague = (
        people.known_colleagues(admin, service),
        "colleague-person" in request.POST,
    )
    form = InviteForm(None if is_colleague else request.POST or None)
    colleague_form = ColleagueForm(request.POST if is_colleague else None, known=known)
    if form.is_valid():
        form.instance.set_unusable_password()
        with transaction.atomic():
            user, roles = form.save(), form.cleaned_data["role"]
            people.set_roles(service=service, user=user, roles=roles, by=admin)
        _offer_link(request, user)
        return redirect("people")
    if colleague_form.is_valid():
        user, roles = colleague_form.cleaned_data["person"], colleague_form.cleaned_data["role"]
        is_back = not user.roles
        try:
            people.add_colleague(service=service, user=user, roles=roles, by=admin)
        except Refused as refusal:
            messages.error(request, str(refusal))
            return redirect("people")
        if is_back:
            _offer_link(request, user)
        elif required := required_provider(user):
            messages.success(request, f"{user} is added, and must sign in with {required}.")
        else:
            messages.success(request, f"{user} is added, and signs in as before.")
        return redirect("people")
    page = {
        "service": service,
        "members": people.members(service.memberships.all()),
        "form": form,
        "colleague_form": colleague_form if known else None,
        "choices": Role,
        "provider": provider_of(service),
    }
    return render(request, "accounts/people.html", page)


@require_POST
def change_member(request: HttpRequest, member_id: UUID) -> HttpResponse:
    admin = user_of(request)
    member = lookup(Membership.objects.all(), admin, member_id, Role.ADMIN)
    act = request.POST.get("act")
    try:
        if act == "remove":
            people.remove_member(member=member, by=admin)
            messages.success(request, f"{member.user} is no longer in {member.service}.")
        elif act in ("link", "reset"):
            people.check_manages(admin, member.user)
            if member.user == admin:
                raise Refused("Change your own password and authenticator under Account.")
            if act == "link" and not links.is_of_use(member.user):
                raise Refused(f"{member.user} cannot use a password. Reset their sign-in instead.")
            record(admin, "member.link", member, user=member.user.username)
            if act == "reset":
                people.reset_sign_in(member.user, by=admin)
            _offer_link(request, member.user)
        elif (form := RolesForm(request.POST)).is_valid():
            roles = form.cleaned_data["role"]
            people.set_roles(service=member.service, user=member.user, roles=roles, by=admin)
            messages.success(request, f"{member.user} is now {' and '.join(roles)}.")
        else:
            raise Refused("Choose at least one role. To end someone's access, use Remove.")
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("people" if User.objects.get(pk=admin.pk).services(Role.ADMIN) else "home")


def correct_member(request: HttpRequest, member_id: UUID) -> HttpResponse:
    admin = user_of(request)
    member = lookup(Membership.objects.all(), admin, member_id, Role.ADMIN)
    try:
        people.check_manages(admin, user := member.user)
    except Refused as refusal:
        messages.error(request, str(refusal))
        return redirect("people")
    form = PersonForm(request.POST or None, initial=model_to_dict(user, PersonForm.Meta.fields))
    if form.is_valid():
        people.correct_person(member=member, by=admin, **form.cleaned_data)
        messages.success(request, f"The details of {user} are saved.")
        if user.is_invited and "email" in form.changed_data:
            _offer_link(request, user)
        return redirect("people")
    page = {
        "title": f"Details of {user}",
        "lead": "Changing the address ends any password link. If the wrong person may have used "
        "one already, reset the sign-in too. Signed reports keep the name they were signed with.",
        "action": "Save",
        "back": reverse("people"),
        "form": form,
    }
    return render(request, "accounts/form.html", page)
