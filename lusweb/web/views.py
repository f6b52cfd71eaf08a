import sys

from django.conf import settings
from django.http import HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.template.loader import render_to_string
from django.views import defaults

from lusweb.web.errors import UNAVAILABLE, is_outage
from lusweb.web.requests import View


def only_with_data_folder(answer: View) -> View:
    """Otherwise an exam could be confirmed to its nurse, and written to a file that is gone."""

    def middleware(request: HttpRequest) -> HttpResponseBase:
        if settings.DATA_FOLDER.is_in_place():
            return answer(request)
        if request.path == "/healthz":
            return JsonResponse({"status": "no data folder"}, status=503)
        return _failure(request, 503, UNAVAILABLE)

    return middleware


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": "Not found."}, status=404)
    return defaults.page_not_found(request, exception)


def server_error(request: HttpRequest) -> HttpResponse:
    if is_outage(sys.exception()):
        return _failure(request, 503, UNAVAILABLE)
    return _failure(request, 500, "The server had a problem.")


def _failure(request: HttpRequest, status: int, detail: str) -> HttpResponse:
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": detail}, status=status)
    return HttpResponse(render_to_string("500.html"), status=status)
