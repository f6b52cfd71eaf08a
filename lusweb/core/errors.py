"""Acts refuse with a message for the user, and views pass it on."""


class Refused(Exception):
    status = 400


class Conflict(Refused):
    """The request was sound, but things have changed since the page was loaded."""

    status = 409
