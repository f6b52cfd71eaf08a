"""Acts refuse with a message for the user, and views pass it on."""

from django.conf import settings
from django.db import InterfaceError, OperationalError

from inference.errors import PlainError

UNAVAILABLE = "The server cannot reach its database or its storage. Try again in a moment."


class Refused(PlainError):
    status = 400


class Conflict(Refused):
    """The request was sound, but things have changed since the page was loaded."""

    status = 409


def is_outage(error: BaseException | None) -> bool:
    """Whether the fault is the server's own, so that the same work may well succeed later."""
    is_known = isinstance(error, OSError | OperationalError | InterfaceError)
    is_known = is_known and not isinstance(error, FileNotFoundError)
    return is_known or not settings.DATA_FOLDER.is_in_place()
