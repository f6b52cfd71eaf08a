import math
from datetime import timedelta

from django import template

register = template.Library()


@register.filter
def duration(length: timedelta | None) -> str:
    """Rounded up, so that a wait which is over its target never reads the same."""
    if length is None:
        return "None"
    hours, minutes = divmod(math.ceil(length.total_seconds() / 60), 60)
    days, hours = divmod(hours, 24) if hours >= 48 else (0, hours)
    parts = [
        f"{count} {unit}" for count, unit in ((days, "d"), (hours, "h"), (minutes, "min")) if count
    ]
    return " ".join(parts) or "0 min"
