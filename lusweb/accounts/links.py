"""Links that let someone in: to become the first admin, or to choose how they sign in."""

import logging
import secrets
from typing import Any

from django.conf import settings
from django.contrib.auth.tokens import PasswordResetTokenGenerator
from django.core.mail import send_mail
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.crypto import salted_hmac

from lusweb.accounts.models import IdentityProvider, User
from lusweb.accounts.sso.rules import may_link_by_invitation, may_use_password


class _Signer(PasswordResetTokenGenerator):
    def _make_hash_value(self, user: Any, timestamp: int) -> str:
        return super()._make_hash_value(user, timestamp) + user.link_key


_signer = _Signer()


def setup_token() -> str | None:
    """Opens the page that creates the first admin, for as long as there is no user."""
    return None if User.objects.exists() else salted_hmac("first admin", "").hexdigest()


def join_link(user: User) -> str:
    """Lets the user choose a password or link a provider, once, within three days, unless it is ended sooner."""
    return settings.PUBLIC_URL + reverse("join", args=[user.pk, _signer.make_token(user)])


def new_link(user: User, *, by: User | None) -> str:
    """Only the newest link works."""
    user.link_key, user.link_made_by = secrets.token_hex(16), by
    user.save(update_fields=["link_key", "link_made_by"])
    return join_link(user)


def end_links(users: QuerySet[User]) -> None:
    users.update(link_key=secrets.token_hex(16), link_made_by=None)


def is_of_use(user: User) -> bool:
    """Where a provider is required, a link can only name someone's first account at it."""
    return may_use_password(user) or may_link_by_invitation(user)


def opens(user: User, token: str) -> bool:
    return bool(user.roles) and is_of_use(user) and _signer.check_token(user, token)


def mail_link(user: User, link: str, required: IdentityProvider | None = None) -> bool:
    if not (settings.EMAIL_HOST and user.email):
        return False
    subject, lead = "Choose your lusweb password", "Choose a password for"
    if required:
        subject, lead = "Sign in to lusweb", f"Link your {required} account to"
    body = (
        f"{lead} your lusweb user name, {user.username}:\n\n{link}\n\n"
        "The link works once, within three days. If you did not expect it, tell your admin.\n"
    )
    try:
        return bool(send_mail(subject, body, None, [user.email]))
    except OSError:
        logging.getLogger(__name__).exception("A password link could not be mailed")
        return False
