"""An admin registers a scanner, and a nurse files what it sends, on her phone."""

import pytest
from playwright.sync_api import expect

from tests.media import NAME

pytestmark = [pytest.mark.browser, pytest.mark.nurse]
SEND = """
from lusweb.hospital.models import Device
from tests.hospital import scan, send
from tests.media import screen_frames
for label in ("Lung", "L2", "Lung"):
    send(Device.objects.get(ae_title="WARD"), scan(screen_frames(count=6)[1], SeriesDescription=label))
"""


def test_a_scanners_study_is_given_its_patient_and_zones(team, check_accessibility):
    admin = team.page("admin", "/hospital/")
    pacs, scanners = (admin.get_by_role("region", name=name) for name in ("PACS", "Scanners"))
    pacs.get_by_text("Set it up").click()
    pacs.get_by_label("Host").fill("127.0.0.2")  # The operator has not allowed it.
    pacs.get_by_label("AE title").fill("PACS")
    pacs.get_by_role("button", name="Save").click()
    expect(pacs.get_by_role("status")).to_contain_text("may not connect to 127.0.0.2")
    scanners.get_by_text("Register a scanner").click()
    for label, value in {"Name": "Ward 4", "AE title": "WARD", "IP address": "127.0.0.1"}.items():
        scanners.get_by_label(label).fill(value)
    scanners.get_by_role("button", name="Register").dblclick()
    expect(scanners.get_by_role("row")).to_have_count(2)
    scanners.get_by_role("button", name="Change Ward 4").click()
    scanners.get_by_label("Its nurse").select_option(label="Nurse2")
    check_accessibility(admin)
    scanners.get_by_role("button", name="Save").click()
    expect(scanners.get_by_role("row", name="Ward 4")).to_contain_text("Nurse2")

    nurse = team.client("nurse")
    nurse.add_patient()
    team.server.django(SEND)
    phone = team.page("nurse", "/inbox/", phone=True)
    phone.get_by_role("link", name="Needs a patient").click()
    phone.get_by_role("button", name="Send for reading").click()
    expect(phone.get_by_text("Choose the patient first.")).to_be_visible()
    phone.get_by_role("button", name=NAME).click()
    expect(phone.get_by_label("Zone of clip 2")).to_have_value("L2")
    phone.get_by_label("Zone of clip 3").select_option("discard")
    phone.get_by_role("button", name="Fill in").click()
    phone.reload()
    expect(phone.get_by_role("button", name="Change")).to_be_visible()
    expect(phone.get_by_label("Zone of clip 1")).to_have_value("R1")
    check_accessibility(phone)
    phone.get_by_role("button", name="Send for reading").dblclick()
    phone.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(phone.get_by_text("Nothing is waiting.")).to_be_visible()
    (exam,) = nurse.call("get", "visit/")["exams"]
    clips = nurse.analysed(exam["id"], 2)
    assert [(clip["zone"], clip["state"]) for clip in clips] == [("R1", "done"), ("L2", "done")]
