from drf_spectacular.authentication import SessionScheme
from rest_framework.authentication import SessionAuthentication
from rest_framework.request import Request


class Session(SessionAuthentication):
    def authenticate_header(self, request: Request) -> str:
        """Makes an expired login a 401, which a phone can tell from a refusal."""
        return "Session"


class Scheme(SessionScheme):
    target_class = Session  # type: ignore[assignment]
