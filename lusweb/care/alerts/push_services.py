"""Where a push may be posted, and the key by which those services know this install."""

import base64
import re

from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from django.conf import settings
from django.utils.crypto import salted_hmac

ANY_NAMES = r"[a-z0-9-]+(\.[a-z0-9-]+)*"


def is_push_service(endpoint: str) -> bool:
    """A browser names the address, so it could name any. The origin is matched as text, up to its
    slash, which leaves nothing for two parsers to disagree on."""
    origins = (re.escape(each.rstrip("/")) for each in settings.PUSH_SERVICES)
    return any(
        re.fullmatch(each.replace(r"\*", ANY_NAMES) + "/[!-~]+", endpoint) for each in origins
    )


def private_key() -> ec.EllipticCurvePrivateKey:
    """From the secret key, so there is no other to keep. If that changes, pages subscribe afresh."""
    digest = salted_hmac("lusweb.care.alerts", "VAPID", algorithm="sha256").digest()
    return ec.derive_private_key(1 + int.from_bytes(digest) // 2, ec.SECP256R1())  # below its order


def public_key() -> str:
    point = private_key().public_key().public_bytes(Encoding.X962, PublicFormat.UncompressedPoint)
    return base64.urlsafe_b64encode(point).decode().rstrip("=")
