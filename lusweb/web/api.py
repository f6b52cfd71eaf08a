"""What all API views share: one shape of error."""

from typing import Any

from django.http import Http404
from rest_framework import serializers
from rest_framework.exceptions import NotFound, ValidationError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer

from lusweb.web.errors import Refused


def parsed(serializer: type[BaseSerializer], request: Request, **options: Any) -> dict[str, Any]:
    form = serializer(data=request.data, **options)
    form.is_valid(raise_exception=True)
    return dict(form.validated_data)


def answer_error(error: Exception, context: dict[str, Any]) -> Response | None:
    from rest_framework.views import exception_handler  # It reads the settings that name this.

    if isinstance(error, Refused):
        return Response({"detail": str(error)}, error.status)
    if isinstance(error, ValidationError):
        fields = error.detail if isinstance(error.detail, dict) else {}
        return Response({"detail": " ".join(sentences(error.detail)), "fields": fields}, 400)
    return exception_handler(NotFound() if isinstance(error, Http404) else error, context)


def sentences(detail: Any, field: str = "") -> list[str]:
    if isinstance(detail, dict):
        return [line for key, value in detail.items() for line in sentences(value, str(key))]
    if isinstance(detail, list):
        return [line for value in detail for line in sentences(value, field)]
    named = field not in ("", "non_field_errors")
    return [f"{field.replace('_', ' ').capitalize()}: {detail}" if named else str(detail)]


class AlwaysJson(DefaultContentNegotiation):
    """Media views answer with files whatever a browser says it accepts, and errors are JSON."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


def checked(terms: type[serializers.Serializer], given: Any) -> dict[str, Any]:
    """As JSON, with the defaults filled in."""
    (form := terms(data=given)).is_valid(raise_exception=True)
    return dict(form.data)
