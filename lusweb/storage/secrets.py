"""Credentials for other systems, as the database keeps them: encrypted.

The key comes from the install's secret key, which is in no table and so in no backup.
"""

import base64

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings
from django.utils.crypto import salted_hmac

from lusweb.web.errors import Refused


class Undecryptable(Refused):
    """As after a restore into an install with another secret key."""


def encrypt(secret: str) -> str:
    return secret and _cipher().encrypt(secret.encode()).decode()


def decrypt(stored: str) -> str:
    try:
        return stored and _cipher().decrypt(stored).decode()
    except InvalidToken:
        raise Undecryptable(
            "Its stored credentials were encrypted with another secret key. Enter them again."
        ) from None


def _cipher() -> Fernet:
    key = salted_hmac("lusweb.credentials", "", settings.SECRET_KEY, algorithm="sha256")
    return Fernet(base64.urlsafe_b64encode(key.digest()))
