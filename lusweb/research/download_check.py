"""A browser cannot show why a download was refused, so a page asks before it follows the link."""

from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.request import Request

ONLY_CHECK = OpenApiParameter(
    "check", bool, description="Only say whether it can be downloaded: 204, or 409 with the reason."
)


def is_only_a_check(request: Request) -> bool:
    return request.query_params.get(ONLY_CHECK.name) in serializers.BooleanField.TRUE_VALUES
