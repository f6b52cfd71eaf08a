"""Links that let someone in: to become the first admin, or to choose a password."""

import logging

from django.conf import settings
from django.contrib.auth.tokens import default_token_generator
from django.core.mail import send_mail
from django.urls import reverse
from django.utils.crypto import salted_hmac

from lusweb.accounts.models import User


def setup_token() -> str | None:
    """Opens the page that creates the first admin, for as long as there is no user."""
    return None if User.objects.exists() else salted_hmac("first admin", "").hexdigest()


def join_link(user: User) -> str:
    """Lets the user choose a password, once, within three days."""
    token = default_token_generator.make_token(user)
    return settings.PUBLIC_URL + reverse("join", args=[user.pk, token])


def mail_join_link(user: User) -> bool:
    if not (settings.EMAIL_HOST and user.email):
        return False
    body = (
        f"Choose a password for your lusweb user name, {user.username}:\n\n{join_link(user)}\n\n"
        "The link works once, within three days. If you did not expect it, tell your admin.\n"
    )
    try:
        return bool(send_mail("Choose your lusweb password", body, None, [user.email]))
    except OSError:
        logging.getLogger(__name__).exception("A password link could not be mailed")
        return False
