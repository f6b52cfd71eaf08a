from lusweb.reports.api import (
    Addenda,
    AddendumSeen,
    ReportDetail,
    ReportFhir,
    ReportKeyFrame,
    ReportPdf,
    RestNormal,
    Sign,
)
from lusweb.web.routes import EXAM, REPORT, api

urlpatterns = [
    api(f"{EXAM}rest-normal/", RestNormal, "rest-normal"),
    api(f"{EXAM}sign/", Sign, "sign"),
    api(REPORT, ReportDetail, "report"),
    api(f"{REPORT}pdf/", ReportPdf, "pdf"),
    api(f"{REPORT}key-frames/<uuid:key_frame_id>/", ReportKeyFrame, "key-frame"),
    api(f"{REPORT}fhir/", ReportFhir, "fhir"),
    api(f"{REPORT}addenda/", Addenda, "addenda"),
    api("addenda/<uuid:addendum_id>/seen/", AddendumSeen, "addendum-seen"),
]
