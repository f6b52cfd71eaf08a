"""Whose a token or a session cookie is."""

from typing import Any

from django.conf import settings
from django.contrib.auth import get_user
from django.contrib.sessions.backends.db import SessionStore
from django.http import HttpRequest, parse_cookie
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed
from rest_framework.request import Request

from lusweb.accounts.logins import has_ended, has_second_factor
from lusweb.accounts.models import User
from lusweb.accounts.tokens import user_of_token


def bearer(authorization: str) -> str:
    scheme, _, token = authorization.partition(" ")
    return token.strip() if scheme.lower() == "bearer" else ""


class Token(BaseAuthentication):
    def authenticate(self, request: Request) -> tuple[User, None] | None:
        if not (token := bearer(request.headers.get("Authorization", ""))):
            return None
        if not (user := user_of_token(token)):
            raise AuthenticationFailed("This token is unknown, expired or revoked.")
        return user, None

    def authenticate_header(self, request: Request) -> str:
        """Also makes an expired login a 401, which a phone can tell from a refusal."""
        return "Bearer"


class TokenScheme(OpenApiAuthenticationExtension):
    target_class, name = Token, "token"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}


def headers_of(scope: dict[str, Any]) -> dict[str, str]:
    return {name.decode("latin-1"): value.decode("latin-1") for name, value in scope["headers"]}


def user_of_connection(scope: dict[str, Any]) -> User | None:
    """For what Django's middleware has not seen: a socket, or a body that is still to come."""
    headers, request = headers_of(scope), HttpRequest()
    if token := bearer(headers.get("authorization", "")):
        return user_of_token(token)
    key = parse_cookie(headers.get("cookie", "")).get(settings.SESSION_COOKIE_NAME)
    request.session = session = SessionStore(key)
    user = get_user(request)
    if not isinstance(user, User) or has_ended(session, user):
        return None
    return user if has_second_factor(session, user) else None
