from django import template

from lusweb.accounts.models import Role, User
from lusweb.hospital.inbox import waiting_studies
from lusweb.hospital.models import Device

register = template.Library()


@register.filter
def has_inbox(nurse: User) -> bool:
    """A service with no scanner is not shown one."""
    hers = {"service__in": nurse.services(Role.NURSE)}
    return Device.objects.filter(**hers).exists() or waiting_studies().filter(**hers).exists()
