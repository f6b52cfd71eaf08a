"""Pages for an admin to manage a service and its people."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from lusweb.accounts import links, people
from lusweb.accounts.access import chosen_service, lookup, services_of, user_of
from lusweb.accounts.forms import InviteForm, ServiceForm
from lusweb.accounts.models import Membership, Role, User
from lusweb.audit.log import record
from lusweb.core.errors import Refused


def _offer_link(request: HttpRequest, user: User) -> None:
    lead = (
        f"{user} has been mailed this link"
        if links.mail_join_link(user)
        else f"Send {user} this link"
    )
    messages.info(request, f"{lead}. It works once, within three days: {links.join_link(user)}")


def people_page(request: HttpRequest) -> HttpResponse:
    service = chosen_service(request, Role.ADMIN)
    form = InviteForm(request.POST or None)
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
        _offer_link(request, user)
        return redirect("people")
    members = service.memberships.select_related("user").order_by("user__name")
    page = {"service": service, "members": members, "form": form, "choices": Role}
    return render(request, "accounts/people.html", page)


@require_POST
def change_member(request: HttpRequest, member_id: UUID) -> HttpResponse:
    admin = user_of(request)
    member = lookup(Membership.objects.all(), admin, member_id, Role.ADMIN)
    act = request.POST.get("act")
    try:
        if act == "remove":
            people.remove_member(member=member, by=admin)
        elif act in ("link", "reset"):
            # The link is as good as the password, which also opens the user's other services.
            if not set(member.user.roles) <= set(admin.services(Role.ADMIN)):
                raise Refused("This person also works in a service that you do not manage.")
            if member.user == admin:
                raise Refused("Change your own password and authenticator under Account.")
            record(admin, "member.link", member, user=member.user.username)
            if act == "reset":
                people.reset_sign_in(member.user, by=admin)
            _offer_link(request, member.user)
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
