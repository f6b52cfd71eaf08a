from lusweb.analysis.api import ClipDetail, ClipRuns, ExamClips, ExamDetail
from lusweb.analysis.media import Heatmaps, Outlines, Timeline
from lusweb.analysis.repair_state import Repair
from lusweb.web.routes import CLIP, EXAM, api

urlpatterns = [
    api(EXAM, ExamDetail, "exam"),
    api(f"{EXAM}clips/", ExamClips, "exam-clips"),
    api(f"{CLIP}timeline/", Timeline, "timeline"),
    api(f"{CLIP}heatmaps/<model>/", Heatmaps, "heatmaps"),
    api(f"{CLIP}outlines/", Outlines, "outlines"),
    api(f"{CLIP}runs/", ClipRuns, "runs"),
    api(CLIP, ClipDetail, "clip"),
    api(f"{CLIP}repair/", Repair, "repair"),
]
