"""Scripts and styles at an address that changes whenever they do, so that a browser need never ask."""

import hashlib
from functools import cache

from django.conf import settings


@cache
def lasting_url() -> str:
    """It serves the same files as STATIC_URL. A page takes all its scripts from one of the two."""
    digest = hashlib.sha256()
    for path in sorted((settings.ASSETS / "frontend").rglob("*.*")):
        digest.update(path.name.encode() + path.read_bytes())
    return f"{settings.STATIC_URL}{digest.hexdigest()[:12]}/"
