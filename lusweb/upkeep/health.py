"""Whether the web process can serve, for a proxy or a container to ask."""

from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, JsonResponse

from lusweb.storage.models import Disposal


@login_not_required
def healthz(request: HttpRequest) -> JsonResponse:
    try:
        Disposal.objects.exists()  # Any table of ours, since an empty database would also answer.
    except Error:
        return JsonResponse({"status": "no database"}, status=503)
    return JsonResponse({"status": "ok"})
