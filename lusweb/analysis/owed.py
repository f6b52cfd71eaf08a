"""The blind answers that a physician still owes, for what shows many clips' predictions at once."""

from django.db.models import Q, QuerySet

from lusweb.accounts.models import Role, User
from lusweb.analysis.models import Blinding, Unblinding
from lusweb.exams.models import Clip, Exam
from lusweb.web.errors import Conflict


def owed_clips(user: User) -> QuerySet[Clip]:
    """Those of her blind sprints, and those that she has not answered of blind exams that wait."""
    services = user.services(Role.PHYSICIAN)
    waiting = Exam.objects.filter(service__in=services, blind=True, waiting_since__isnull=False)
    answered = Unblinding.objects.filter(reader=user).values("clip")
    unanswered = Clip.objects.filter(exam__in=waiting).exclude(pk__in=answered)
    asked = Blinding.objects.filter(reader=user, clip__exam__service__in=services)
    return Clip.objects.filter(Q(pk__in=unanswered.values("pk")) | Q(pk__in=asked.values("clip")))


def check_owes_none(user: User, clips: Q) -> None:
    """Call this before giving her a file that holds those clips' predictions."""
    if count := owed_clips(user).filter(clips).count():
        raise Conflict(
            f"This holds the model's results for clips on which you owe a blind answer: {count:,}. "
            "Read them first, in Worklist or Labelling, or ask another admin to download it."
        )
