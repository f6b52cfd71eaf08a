from lusweb.analysis import api as analysis
from lusweb.analysis import media, tus
from lusweb.core.routes import CLIP, EXAM, api

urlpatterns = [
    api("uploads/", tus.Uploads, "uploads"),
    api("uploads/<uuid:upload_id>/", tus.UploadDetail, "upload"),
    api(EXAM, analysis.ExamDetail, "exam"),
    api(f"{EXAM}clips/", analysis.ExamClips, "exam-clips"),
    api(f"{CLIP}video/", media.Video, "video"),
    api(f"{CLIP}poster/", media.Poster, "poster"),
    api(f"{CLIP}timeline/", media.Timeline, "timeline"),
    api(f"{CLIP}heatmaps/<model>/", media.Heatmaps, "heatmaps"),
    api(f"{CLIP}runs/", analysis.ClipRuns, "runs"),
    api(CLIP, analysis.ClipDetail, "clip"),
]
