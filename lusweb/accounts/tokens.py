"""API tokens."""

import hashlib
import secrets
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from lusweb.accounts.models import ApiToken, Identity, User
from lusweb.accounts.sso.rules import admits
from lusweb.audit.log import record_account
from lusweb.web.errors import Refused

MOST_TOKENS = 20
USE_NOTED_EVERY = timedelta(minutes=10)


def _digest(token: str) -> str:
    """A token is 256 random bits, so unlike a password it needs no slow hash."""
    return hashlib.sha256(token.encode()).hexdigest()


@transaction.atomic
def issue_token(user: User, *, name: str, days: int, identity: Identity | None = None) -> str:
    if user.tokens.count() >= MOST_TOKENS:
        raise Refused(f"You have {MOST_TOKENS} tokens. Revoke one first.")
    token, expires_at = f"lusweb_{secrets.token_urlsafe(32)}", timezone.now() + timedelta(days=days)
    row = user.tokens.create(
        name=name, identity=identity, digest=_digest(token), expires_at=expires_at
    )
    record_account(user, "token.issued", token=row.pk)
    return token


@transaction.atomic
def revoke_token(row: ApiToken) -> None:
    record_account(row.user, "token.revoked", token=row.pk)
    row.delete()


def user_of_token(token: str) -> User | None:
    now = timezone.now()
    valid = ApiToken.objects.filter(digest=_digest(token), expires_at__gt=now, user__is_active=True)
    row = valid.select_related("user", "identity").first()
    if row is None or not admits(row.user, row.identity):
        return None
    if not row.last_used_at or row.last_used_at < now - USE_NOTED_EVERY:
        valid.update(last_used_at=now)
    return row.user
