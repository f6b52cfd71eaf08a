"""Time and log each request by its route's name, never by its address or its content."""

import logging
import time
from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase
from prometheus_client import Histogram

SECONDS = Histogram(
    "lusweb_request_seconds",
    "Time to answer, in this web process",
    ["route", "status"],
    buckets=(0.025, 0.1, 0.3, 1, 5),
)
log = logging.getLogger(__name__)
View = Callable[[HttpRequest], HttpResponseBase]


def observed(answer: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponseBase:
        started = time.perf_counter()
        response = answer(request)
        seconds = time.perf_counter() - started
        route = request.resolver_match.url_name if request.resolver_match else "unknown"
        SECONDS.labels(route, response.status_code).observe(seconds)
        fields = {"route": route, "method": request.method, "status": response.status_code}
        log.info("request", extra={"fields": fields | {"ms": round(seconds * 1000)}})
        return response

    return middleware
