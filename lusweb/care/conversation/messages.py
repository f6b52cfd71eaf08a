"""Who writes to whom, who may read it, and what has yet to be read."""

from typing import Any
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from lusweb.accounts.models import Role, User
from lusweb.audit.log import record
from lusweb.care.conversation.models import Message
from lusweb.clips.models import anonymised_of
from lusweb.exams.models import Exam
from lusweb.reading.marks import checked_marks
from lusweb.web.errors import Conflict, Refused

MOST_MESSAGES = 200
TALKERS = Role.NURSE, Role.PHYSICIAN


def visible_messages(user: User) -> QuerySet[Message]:
    """Advice on a nurse's technique is not for the other nurses."""
    as_physician = Q(exam__service_id__in=user.services(Role.PHYSICIAN))
    as_nurse = Q(exam__service_id__in=user.services(Role.NURSE))
    return Message.objects.filter(as_physician | (as_nurse & (Q(is_advice=False) | Q(to=user))))


def unread_messages(user: User) -> QuerySet[Message]:
    for_any_physician = Q(to=None, exam__service_id__in=user.services(Role.PHYSICIAN))
    hers = Q(to=user) | (for_any_physician & ~Q(author=user))
    return visible_messages(user).filter(hers, read_at=None)


def score_of_exam() -> Subquery:
    """To annotate exams with. The last score that was given is the one that counts."""
    scored = Message.objects.filter(exam=OuterRef("pk"), score__isnull=False)
    return Subquery(scored.order_by("-created_at").values("score")[:1])


def physicians_of(exam: Exam) -> QuerySet[User]:
    """Those who are reading it, or have said anything of it, and are still physicians here."""
    took_part = {
        *exam.messages.exclude(to=None).values_list("author", flat=True),
        *exam.notices.values_list("author", flat=True),
        *([exam.reader.pk] if exam.reader else []),
    }
    here = {"memberships__service": exam.service_id, "memberships__role": Role.PHYSICIAN}
    return User.objects.filter(pk__in=took_part, **here).order_by("name")


def nurses_of(exam: Exam) -> QuerySet[User]:
    """Its own, and any other who has written, while they are still nurses here."""
    took_part = {exam.operator_id, *exam.messages.filter(to=None).values_list("author", flat=True)}
    here = {"memberships__service": exam.service_id, "memberships__role": Role.NURSE}
    return User.objects.filter(pk__in=took_part, **here).order_by("name")


@transaction.atomic
def send_message(*, exam: Exam, author: User, id: UUID, **content: Any) -> Message:
    exam.lock()
    if sent_before := Message.objects.filter(pk=id).first():
        if (sent_before.exam_id, sent_before.author_id) != (exam.pk, author.pk):
            raise Conflict("This message id is already in use.")
        return sent_before
    if exam.kind != Exam.Kind.CLINICAL:
        raise Refused("An imported exam has no nurse to write to.")
    if exam.messages.count() >= MOST_MESSAGES:
        raise Refused(f"An exam takes {MOST_MESSAGES} messages. Please phone instead.")
    message = Message(pk=id, exam=exam, author=author, **content)
    _check_frame(message)
    message.to = _addressee(message)
    message.save(force_insert=True)
    exam.touch()
    record(author, "message.sent", exam, message=message.pk)
    return message


def _addressee(message: Message) -> User | None:
    """Advice goes to the nurse who scanned, and an answer to the nurse who last wrote."""
    exam, author = message.exam, message.author
    is_physician = author.has_role(exam.service_id, Role.PHYSICIAN)
    if (message.is_advice or message.frame is not None) and not is_physician:
        raise PermissionDenied("Only a physician can send advice or a marked frame.")
    if message.is_advice:
        return exam.operator
    if not is_physician or (author == exam.operator and message.frame is None):
        return None
    last = exam.messages.filter(to=None, author__in=nurses_of(exam)).last()
    return last.author if last else exam.operator


def _check_frame(message: Message) -> None:
    if message.clip_id is None:
        return
    if not (clip := message.exam.clips.filter(pk=message.clip_id).first()):
        raise Refused("That clip is not of this exam.")
    if message.frame is None:
        return
    if clip.hold:
        raise Conflict("This clip is held, as it may show a name. No frame of it can be sent.")
    if (anonymised := anonymised_of(clip)) is None or message.frame >= anonymised.facts["frames"]:
        raise Refused("That clip has no such frame.")
    message.marks = checked_marks(clip, message.marks)


@transaction.atomic
def mark_read(exam: Exam, reader: User, messages: list[UUID]) -> None:
    """Only those that were on her screen: another may have come since."""
    exam.lock()
    shown = unread_messages(reader).filter(exam=exam, pk__in=messages)
    if shown.update(read_at=timezone.now()):
        exam.touch()
        record(reader, "messages.read", exam)
