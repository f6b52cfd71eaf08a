"""The one place that decides what research may use: sprints, exports, and so training.

The dashboard checks the quality of care, and does not ask here.
"""

from django.db import transaction
from django.db.models import QuerySet

from lusweb.accounts.models import User
from lusweb.audit.log import record
from lusweb.datasets.models import BarredClip
from lusweb.exams.models import Clip, Patient
from lusweb.exams.patients import save_patient


def usable_clips() -> QuerySet[Clip]:
    return Clip.objects.filter(exam__patient__research_consent=True, bar=None, hold="")


@transaction.atomic
def withdraw_clips(clips: QuerySet[Clip], *, by: User) -> int:
    """Take an archive's clips out of research, and say how many were in it.

    A patient who only stands for the archive's has no consent but the archive's. One of the
    service's own keeps theirs for their other clips.
    """
    were_usable = usable_clips().filter(pk__in=clips).count()
    stand_ins = Patient.objects.filter(birth_date=None, research_consent=True)
    for patient in stand_ins.filter(pk__in=clips.values("exam__patient")):
        save_patient(patient, by=by, research_consent=False)
    for clip in clips.filter(bar=None, exam__patient__birth_date__isnull=False):
        BarredClip.objects.get_or_create(clip=clip)
        record(by, "consent.clip_barred", clip)
    return were_usable
