"""Headers for every page and API answer."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.middleware.gzip import GZipMiddleware
from django.utils.deprecation import MiddlewareMixin

# Plotly needs inline styles. Clips play from memory, so that none is fetched twice.
POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' blob: data:; "
    "media-src 'self' blob:; object-src 'none'; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'"
)


class PrivateHeaders(MiddlewareMixin):
    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response.headers.setdefault("Content-Security-Policy", POLICY)
        response.headers.setdefault("Cache-Control", "no-store")
        return response


class CompressedJson(GZipMiddleware):
    """For a phone with one bar of signal. Clips and exports are compressed already."""

    def process_response(self, request: HttpRequest, response: Any) -> Any:
        is_json = response.get("Content-Type") == "application/json"
        return super().process_response(request, response) if is_json else response
