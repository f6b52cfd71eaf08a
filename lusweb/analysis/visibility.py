"""The one place that decides who may see what a model said."""

from collections.abc import Callable

from lusweb.accounts.models import Role, User
from lusweb.analysis.models import Blinding, Unblinding
from lusweb.exams.models import Clip, Exam


def may_see_predictions(user: User, exam: Exam) -> Callable[[Clip | None], bool]:
    """Never a nurse, and not a physician who still owes a blind answer.

    Ask the result about one of the exam's clips, or about None for the exam as a whole.
    """
    role = user.roles.get(exam.service_id)
    if role not in (Role.PHYSICIAN, Role.ADMIN):
        return lambda clip: False
    if role == Role.ADMIN:
        return lambda clip: True
    # Each is one query, made when it is first needed.
    answered, owed = (
        model.objects.filter(reader=user, clip__exam=exam).values_list("clip_id", flat=True)
        for model in (Unblinding, Blinding)
    )

    def may_see(clip: Clip | None) -> bool:
        if clip is None:
            return not exam.blind
        return clip.pk not in owed and (not exam.blind or clip.pk in answered)

    return may_see
