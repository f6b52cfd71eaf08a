"""What a physician's signature would say now. The sign dialog and the signature share it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any
from uuid import UUID

from lusweb.accounts.models import User
from lusweb.analysis.predictions import flagged_signs
from lusweb.analysis.status import ClipStatus
from lusweb.exams.models import Exam
from lusweb.reading.drafts import has_begun_addendum
from lusweb.reading.models import Answer
from lusweb.reading.signs import NORMAL_SIGNS
from lusweb.reports.findings import exam_findings, unread_clips
from lusweb.reports.signed import amended_content, mark_changes, reports_in_force, signed_answers
from lusweb.web.errors import Conflict

STALE = (
    "This exam has changed since you opened it. Look at what is new, then sign. Your text is kept."
)


@dataclass(frozen=True)
class Proposal:
    exam: Exam
    physician: User
    statuses: list[ClipStatus]

    @cached_property
    def _is_addendum_begun(self) -> bool:
        return has_begun_addendum(self.exam, self.physician)

    @cached_property
    def _own(self) -> list[Answer]:
        """Her whole-clip answers, on the clips that are to be read."""
        whole = Answer.objects.filter(is_current=True, first_frame=None, reader=self.physician)
        own = whole.filter(clip__in=self.exam.clips.to_read(), source=Answer.Source.CLINICAL)
        return list(own.select_related("clip"))

    @cached_property
    def open_answers(self) -> list[Answer]:
        """Those of them that she may change, and would sign."""
        return [each for each in self._own if self._is_addendum_begun or not each.clip.is_reported]

    @cached_property
    def answers(self) -> list[Answer]:
        """Hers, and on other clips what has been signed already."""
        signed = list(signed_answers(self.exam).filter(first_frame=None, clip__withdrawn_at=None))
        by_clip = {each.clip_id: each for each in (*signed, *self.open_answers) if each.is_complete}
        unread = {each.clip.zone for each in unread_clips(self.statuses, list(by_clip.values()))}
        # A signed finding stays in force until the retake that replaces it has been read.
        kept = [
            each for each in by_clip.values() if each.clip.is_to_read or each.clip.zone in unread
        ]
        return sorted(kept, key=lambda each: each.clip.created_at)

    @cached_property
    def findings(self) -> dict[str, Any]:
        findings = exam_findings(self.exam, self.statuses, self.answers)
        report = reports_in_force().filter(exam=self.exam).first()
        before = amended_content(report) if report else findings
        return findings | {"zones": mark_changes(findings["zones"], before["zones"])}

    @property
    def unread(self) -> list[ClipStatus]:
        return unread_clips(self.statuses, self.answers)

    @property
    def unfinished(self) -> list[Answer]:
        """Her changes to signed answers that have no grade, and so cannot take their place."""
        return [
            each for each in self.open_answers if each.clip.is_reported and not each.is_complete
        ]

    @property
    def lacking_signs(self) -> dict[Answer, dict[str, bool]]:
        """What one act may call normal: nothing where a sign that the model flags is left open."""
        flags = {s.clip.pk: flagged_signs(s.visible) for s in self.statuses if s.visible}
        stills = {s.clip.pk for s in self.statuses if s.anonymised and s.anonymised.facts["still"]}
        return {
            answer: signs
            for answer in self.open_answers
            if answer.is_complete
            and answer.is_counted
            and (signs := _open_signs(answer, is_still=answer.clip_id in stills))
            and all(getattr(answer, sign) is not None for sign in flags.get(answer.clip_id, []))
        }

    def check_seen(self, revision: int, answers: list[UUID] | None) -> None:
        """`revision` and `answers` are what her page showed. Another tab may have answered since."""
        own = {each.pk for each in self._own}
        known = own | {each.pk for each in self.answers}
        unsigned = {each.pk for each in self.open_answers if not each.is_signed}
        other_answers = answers is not None and not unsigned <= set(answers) <= known
        if revision != self.exam.revision or other_answers:
            raise Conflict(STALE)


def _open_signs(answer: Answer, is_still: bool) -> dict[str, bool]:
    """Each with its normal value. Sliding is a movement, which a still picture does not show."""
    return {
        sign: normal
        for sign, normal in NORMAL_SIGNS.items()
        if getattr(answer, sign) is None and not (is_still and sign == "sliding")
    }
