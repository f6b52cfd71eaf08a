"""The checks before an admin is given a zip of many clips."""

from django.db.models import Q
from drf_spectacular.utils import OpenApiParameter
from rest_framework import serializers
from rest_framework.request import Request

from lusweb.accounts.models import User
from lusweb.analysis.visibility import withheld_clips
from lusweb.web.errors import Conflict

# A browser would show a refusal as a page of JSON, so a page asks before it follows the link.
ONLY_CHECK = OpenApiParameter(
    "check", bool, description="Only say whether it can be downloaded: 204, or 409 with the reason."
)


def is_only_a_check(request: Request) -> bool:
    return request.query_params.get(ONLY_CHECK.name) in serializers.BooleanField.TRUE_VALUES


def check_none_withheld(admin: User, clips: Q) -> None:
    """A physician who is also an admin must not find in a zip what her reading room withholds."""
    if count := withheld_clips(admin).filter(clips).count():
        raise Conflict(
            f"This holds the model's results for clips on which you owe a blind answer: {count:,}. "
            "Read those exams, or finish and close your blind sprint, or ask another admin."
        )
