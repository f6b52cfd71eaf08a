"""The one place that decides who may see what a model said."""

from collections.abc import Callable

from lusweb.accounts.models import Role, User
from lusweb.analysis.models import Unblinding
from lusweb.exams.models import Clip, Exam


def may_see_predictions(user: User, exam: Exam) -> Callable[[Clip | None], bool]:
    """Never a nurse, and not a physician who still owes a blind answer.

    Ask the result about one of the exam's clips, or about None for the exam as a whole.
    """
    role = user.roles.get(exam.service_id)
    if role not in (Role.PHYSICIAN, Role.ADMIN):
        return lambda clip: False
    if role == Role.ADMIN or not exam.blind:
        return lambda clip: True
    answered = Unblinding.objects.filter(reader=user, clip__exam=exam).values_list(
        "clip_id", flat=True
    )
    return lambda clip: clip is not None and clip.pk in answered  # One query, at the first ask.
