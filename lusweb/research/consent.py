"""The one place that decides what research may use: sprints, exports, and so training.

The dashboard checks the quality of care, and needs no consent. Each test here takes the path from
the rows being filtered to their clip, such as "clip__".
"""

from django.db import transaction
from django.db.models import Exists, OuterRef, Q, QuerySet

from lusweb.accounts.models import User
from lusweb.audit.log import record
from lusweb.clips.models import AnonymisedClip
from lusweb.exams.models import Clip, Correction, Patient
from lusweb.exams.patients import save_patient
from lusweb.research.models import BarredClip


def on_record(path: str) -> Q:
    """The nurse has withdrawn neither the clip nor its exam."""
    return Q(**{f"{path}withdrawn_at": None, f"{path}exam__withdrawn_at": None})


def consented(path: str) -> Q:
    return Q(**{f"{path}exam__patient__research_consent": True, f"{path}bar": None})


def cleared(path: str) -> Q:
    """It is not suspected of showing a name or of being somebody else's."""
    tagged = AnonymisedClip.objects.filter(clip=OuterRef(f"{path}pk"), tags_match=False)
    # A signed exam that its nurse takes back waits for a physician to withdraw it.
    taken_back = Correction.objects.filter(
        exam=OuterRef(f"{path}exam"), withdraws_exam=True, is_reported=False
    )
    return Q(**{f"{path}hold": ""}) & ~Exists(tagged) & ~Exists(taken_back)


def usable(path: str) -> Q:
    return consented(path) & on_record(path) & cleared(path)


def usable_clips() -> QuerySet[Clip]:
    return Clip.objects.filter(usable(""))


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
