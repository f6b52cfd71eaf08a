"""Setting a link up, and trying it."""

from typing import Any

from django.db import transaction

from inference.errors import PlainError
from lusweb.accounts.models import Service, User
from lusweb.audit.log import record
from lusweb.hospital.deliveries import retry_undelivered
from lusweb.hospital.kinds import kind_of
from lusweb.hospital.models import Link
from lusweb.storage.secrets import decrypt, encrypt
from lusweb.web.errors import Refused

ADDRESSES = ("url", "token_url", "host", "port")  # the settings that say where credentials go


def link_of(service: Service, kind: str) -> Link:
    """One that has never been set up is not saved, and is off."""
    return Link.objects.filter(service=service, kind=kind).first() or Link(
        service=service, kind=kind
    )


@transaction.atomic
def save_link(
    *, service: Service, kind: str, by: User, is_on: bool, settings: dict[str, Any] | None = None
) -> Link:
    """With no settings it is only turned on or off, and turning it off is never refused."""
    Service.objects.select_for_update(no_key=True).get(pk=service.pk)
    link = link_of(service, kind)
    if settings is not None:
        _change_settings(link, settings)
    if is_on and not link.settings:
        raise Refused("Set this link up before you turn it on.")
    if is_on or settings is not None:
        kind_of(kind).check_address(link.values)
    link.is_on = is_on
    link.save()
    retry_undelivered(link)
    record(by, "link.changed", link, kind=kind, is_on=is_on)
    return link


def _change_settings(link: Link, given: dict[str, Any]) -> None:
    """A credential that is left out is kept, but is never sent on to a new address."""
    settings_class = kind_of(link.kind).Settings
    secret = [name for name, field in settings_class().fields.items() if field.write_only]
    kept = {name: decrypt(each) for name, each in link.encrypted.items() if name not in given}
    (form := settings_class(data=kept | given)).is_valid(raise_exception=True)
    values = dict(form.validated_data)
    if kept and any(values.get(name) != link.settings.get(name) for name in ADDRESSES):
        raise Refused("The address has changed, so enter the credentials again, or remove them.")
    link.encrypted = {name: encrypt(each) for name in secret if (each := values.pop(name, ""))}
    link.settings = values


def problem_of(link: Link) -> str:
    """What would stop every delivery, as far as that can be told without connecting."""
    try:
        if link.settings:
            kind_of(link.kind).check_address(link.values)
    except PlainError as error:
        return str(error)
    return ""


def try_link(link: Link) -> tuple[bool, str]:
    """Whether it works, and what was found."""
    if problem := problem_of(link) if link.settings else "Save its settings first.":
        return False, problem
    try:
        return True, kind_of(link.kind).test(link.values)
    except PlainError as error:
        return False, str(error)
