"""Pages for an admin to set up a service."""

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse

from lusweb.accounts import people
from lusweb.accounts.access import chosen_service, services_of, user_of
from lusweb.accounts.forms import NewServiceForm, ServiceForm, TargetsForm
from lusweb.accounts.models import Role, Service, User
from lusweb.audit.log import record


def service_page(request: HttpRequest) -> HttpResponse:
    service, admin = chosen_service(request, Role.ADMIN), user_of(request)
    page = {"service": chosen_service(request, Role.ADMIN)}  # A refused form changes the other.
    is_targets = "targets" in request.POST
    form = ServiceForm(None if is_targets else request.POST or None, instance=service)
    targets = TargetsForm(request.POST if is_targets else None, instance=service)
    if form.is_valid():
        service.save(update_fields=form.changed_data)
        record(admin, "service.changed", service, fields=",".join(form.changed_data))
    elif targets.is_valid():
        set_targets(service, targets.cleaned_data, by=admin)
    else:
        return render(request, "accounts/service.html", page | {"form": form, "targets": targets})
    messages.success(request, "Saved.")
    return redirect("service")


@transaction.atomic
def set_targets(service: Service, minutes: dict[str, int], *, by: User) -> None:
    """Waiting exams follow the new targets at once. Signed ones keep those that they had."""
    row = Service.objects.filter(pk=service.pk)
    if (former := row.select_for_update().values(*Service.BY_PRIORITY).get()) != minutes:
        service.former_targets.create(**former)
        row.update(**minutes)
        record(by, "service.targets", service, **minutes)


def new_service(request: HttpRequest) -> HttpResponse:
    services_of(admin := user_of(request), Role.ADMIN)
    form = NewServiceForm(request.POST or None)
    if form.is_valid():
        service = people.create_service(admin=admin, **form.cleaned_data)
        messages.success(request, f"You are the admin of {service}.")
        return redirect(f"{reverse('service')}?service={service.pk}")
    page = {
        "title": "Start another service",
        "lead": "A service has its own people, patients and models, and shares nothing with any "
        "other. It can be renamed, but not deleted.",
        "action": "Start this service",
        "back": reverse("service"),
        "form": form,
    }
    return render(request, "accounts/form.html", page)
