from django.urls import path

from lusweb.clips.api.media import Poster, Video
from lusweb.clips.api.repair import Confirm, OriginalFrame, ReportIdentifier
from lusweb.clips.api.tus import UploadDetail, Uploads
from lusweb.clips.pages import held_page, repair_page
from lusweb.web.routes import CLIP, api

urlpatterns = [
    api("uploads/", Uploads, "uploads"),
    api("uploads/<uuid:upload_id>/", UploadDetail, "upload"),
    api(f"{CLIP}video/", Video, "video"),
    api(f"{CLIP}poster/", Poster, "poster"),
    path("held/", held_page, name="held"),
    path(f"{CLIP}repair/", repair_page, name="repair"),
    api(f"{CLIP}report-identifier/", ReportIdentifier, "report-identifier"),
    api(f"{CLIP}confirm/", Confirm, "confirm"),
    api(f"{CLIP}original/<int:frame>/", OriginalFrame, "original"),
]
