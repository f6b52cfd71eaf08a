from django.urls import path

from lusweb.reading.api import AnswerDetail, Answers, Claim, ClipMMode, ExamDraft
from lusweb.reading.pages import reading_page, worklist_page
from lusweb.reading.phrases import PhraseDetail, Phrases
from lusweb.web.routes import CLIP, EXAM, api

urlpatterns = [
    path("worklist/", worklist_page, name="worklist"),
    path(EXAM, reading_page, name="reading"),
    api(f"{EXAM}claim/", Claim, "claim"),
    api(f"{EXAM}draft/", ExamDraft, "draft"),
    api(f"{CLIP}answers/", Answers, "answers"),
    api("answers/<uuid:answer_id>/", AnswerDetail, "answer"),
    api(f"{CLIP}m-mode/", ClipMMode, "m-mode"),
    api("phrases/", Phrases, "phrases"),
    api("phrases/<uuid:phrase_id>/", PhraseDetail, "phrase"),
]
