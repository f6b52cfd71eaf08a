"""Pages for getting in, and for an admin to manage a service."""

from uuid import UUID

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.utils.crypto import constant_time_compare
from django.views.decorators.http import require_POST

from lusweb.accounts import people
from lusweb.accounts.access import chosen_service, lookup, services_of, user_of
from lusweb.accounts.forms import FirstAdminForm, InviteForm, ServiceForm
from lusweb.accounts.models import Membership, Role, User
from lusweb.audit.log import record
from lusweb.core.errors import Refused

HOMES = {"nurse": "visit", "physician": "worklist", "admin": "dashboard"}


def home(request: HttpRequest) -> HttpResponse:
    for role in user_of(request).roles.values():
        return redirect(HOMES[role])
    raise PermissionDenied("You are not in any service. Ask an admin to add you.")


@login_not_required
@transaction.atomic
def setup(request: HttpRequest, token: str) -> HttpResponse:
    expected = people.setup_token()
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
def join(request: HttpRequest, user_id: int, token: str) -> HttpResponse:
    user = get_object_or_404(User, pk=user_id)
    if not default_token_generator.check_token(user, token):
        raise Http404
    form = SetPasswordForm(user, request.POST or None)
    if form.is_valid():
        form.save()
        messages.success(request, f"Your password is set. Sign in as {user.username}.")
        return redirect("account_login")
    page = {"title": f"Choose a password, {user}", "action": "Set password", "form": form}
    return render(request, "accounts/form.html", page)


def people_page(request: HttpRequest) -> HttpResponse:
    service = chosen_service(request, Role.ADMIN)
    form, link = InviteForm(request.POST or None), None
    colleague = people.known_colleague(user_of(request), request.POST.get("username", ""))
    if colleague and service.pk not in colleague.roles and request.POST.get("role") in Role.values:
        people.add_member(
            service=service, user=colleague, role=request.POST["role"], by=user_of(request)
        )
        messages.success(request, f"{colleague} is added, and signs in as before.")
        return redirect("people")
    if form.is_valid():
        form.instance.set_unusable_password()
        user, role = form.save(), form.cleaned_data["role"]
        people.add_member(service=service, user=user, role=role, by=user_of(request))
        form, link = InviteForm(), (user, people.join_link(user))
    members = service.memberships.select_related("user").order_by("user__name")
    page = {"service": service, "members": members, "form": form, "link": link, "choices": Role}
    return render(request, "accounts/people.html", page)


@require_POST
def change_member(request: HttpRequest, member_id: UUID) -> HttpResponse:
    admin = user_of(request)
    member = lookup(Membership.objects.all(), admin, member_id, Role.ADMIN)
    act = request.POST.get("act")
    try:
        if act == "remove":
            people.remove_member(member=member, by=admin)
        elif act == "link":
            # The link is as good as the password, which also opens the user's other services.
            if not set(member.user.roles) <= set(admin.services(Role.ADMIN)):
                raise Refused("This person also works in a service that you do not manage.")
            record(admin, "member.link", member, user=member.user.username)
            messages.info(request, f"Send {member.user} this link: {people.join_link(member.user)}")
        elif (role := request.POST.get("role")) in Role.values:
            people.add_member(service=member.service, user=member.user, role=str(role), by=admin)
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("people" if User.objects.get(pk=admin.pk).services(Role.ADMIN) else "home")


def service_page(request: HttpRequest) -> HttpResponse:
    service = chosen_service(request, Role.ADMIN)
    form = ServiceForm(request.POST or None, instance=service)
    if form.is_valid():
        form.save()
        record(user_of(request), "service.changed", service, fields=",".join(form.changed_data))
        messages.success(request, "Saved.")
        return redirect("service")
    return render(request, "accounts/service.html", {"service": service, "form": form})


@require_POST
def new_service(request: HttpRequest) -> HttpResponse:
    services_of(admin := user_of(request), Role.ADMIN)
    service = people.create_service(name="New service", admin=admin)
    return redirect(f"{reverse('service')}?service={service.pk}")
