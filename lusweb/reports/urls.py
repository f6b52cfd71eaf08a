from lusweb.reports.api import (
    ReportDetail,
    ReportFhir,
    ReportKeyFrame,
    ReportPdf,
    RestNormal,
)
from lusweb.web.routes import EXAM, REPORT, api

urlpatterns = [
    api(f"{EXAM}rest-normal/", RestNormal, "rest-normal"),
    api(REPORT, ReportDetail, "report"),
    api(f"{REPORT}pdf/", ReportPdf, "pdf"),
    api(f"{REPORT}key-frames/<uuid:key_frame_id>/", ReportKeyFrame, "key-frame"),
    api(f"{REPORT}fhir/", ReportFhir, "fhir"),
]
