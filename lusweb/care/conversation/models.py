from uuid import UUID

from django.db import models
from django.db.models import Q

from lusweb.accounts.models import User
from lusweb.exams.models import Clip, Exam
from lusweb.storage.models import Record

SCORES = {
    1: "Not readable",
    2: "Hard to read",
    3: "Readable",
    4: "Good",
    5: "Excellent",
}


class Message(Record):
    """It is never changed or deleted. The page chooses the id, so sending twice makes one."""

    exam = models.ForeignKey(Exam, models.CASCADE, related_name="messages")
    author = models.ForeignKey(User, models.PROTECT, related_name="+")
    # The nurse whom a physician writes to. What a nurse writes is for any physician.
    to = models.ForeignKey(User, models.PROTECT, null=True, related_name="+")
    text = models.TextField(max_length=2000, blank=True)
    is_advice = models.BooleanField("advice on technique", default=False)
    score = models.PositiveSmallIntegerField(null=True, choices=SCORES)  # of the exam's pictures
    # Only which frame it is. The picture is cut from the clip as that is now, so it follows a repair.
    clip = models.ForeignKey(Clip, models.CASCADE, null=True, related_name="+")
    frame = models.PositiveIntegerField(null=True)
    marks = models.JSONField(default=list)
    read_at = models.DateTimeField(null=True)

    class Meta:
        ordering = ["created_at"]
        indexes = [models.Index(fields=["to"], condition=Q(read_at=None), name="unread_messages")]

    @property
    def service_id(self) -> UUID:
        return self.exam.service_id
