from django.urls import path

from lusweb.hospital import pages
from lusweb.hospital.api import devices, inbox, links, reports
from lusweb.web.routes import PATIENT, REPORT, SERVICE, api

LINK, STUDY = f"{SERVICE}links/<slug:kind>/", "inbox/<uuid:study_id>/"

urlpatterns = [
    path("hospital/", pages.hospital_page, name="hospital"),
    path("inbox/", pages.inbox_page, name="inbox"),
    api(LINK, links.LinkDetail, "link"),
    api(f"{LINK}test/", links.LinkTest, "link-test"),
    api(f"{SERVICE}devices/", devices.Devices, "devices"),
    api(f"{SERVICE}devices/test/", devices.ListenerTest, "listener-test"),
    api("devices/<uuid:device_id>/", devices.DeviceDetail, "device"),
    api(f"{REPORT}dicom/", reports.ReportDicom, "report-dicom"),
    api(f"{REPORT}deliveries/", reports.Deliveries, "deliveries"),
    api("inbox/", inbox.Inbox, "inbox"),
    api(f"{STUDY}{PATIENT}", inbox.Candidate, "inbox-candidate"),
    api(f"{STUDY}file/", inbox.Filing, "inbox-file"),
    api(f"{STUDY}discard/", inbox.Discard, "inbox-discard"),
    api("inbox/files/<uuid:instance_id>/picture/", inbox.Picture, "inbox-picture"),
]
