"""Studies going out, to a PACS of the test's own. tests/installs has a real one."""

import io
import ssl
import zipfile
from datetime import timedelta

import numpy as np
import pydicom
import pytest
import trustme
from django.utils import timezone
from pydicom.uid import ImplicitVRLittleEndian, JPEGBaseline8Bit
from pynetdicom import AE, evt

import lusweb.hospital.worker  # noqa: F401
from lusweb.audit.models import Event
from lusweb.clips import holds
from lusweb.clips.models import AnonymisedClip
from lusweb.hospital import checks
from lusweb.hospital.deliveries import follow_released_clips
from lusweb.hospital.dicom.study import CINE, DOCUMENT
from lusweb.hospital.models import Delivery, Link
from lusweb.jobs.turns import work_through
from lusweb.storage import files
from tests.hospital import dciodvfy_errors
from tests.media import NAME, read_all, screen_frames, write_video
from tests.pdfs import text_of

pytestmark = pytest.mark.admin


class Pacs:
    def __init__(self, clinic, syntaxes=(JPEGBaseline8Bit, ImplicitVRLittleEndian), context=None):
        self.clinic, self.path = clinic, f"services/{clinic.service.pk}/links/dicom/"
        self.stored, self.answer = {}, lambda dataset: 0
        entity = AE("PACS")
        entity.require_called_aet = True
        for kind in (CINE, DOCUMENT):
            entity.add_supported_context(kind, list(syntaxes))
        handlers = [(evt.EVT_C_STORE, self._store)]
        self.server = entity.start_server(("127.0.0.1", 0), False, context, handlers)
        self.settings = {"host": "127.0.0.1", "port": self.server.server_address[1]}
        self.settings |= {"ae_title": "PACS", "tls": context is not None}

    def _store(self, event):
        dataset = pydicom.dcmread(io.BytesIO(event.encoded_dataset()))
        if not (status := self.answer(dataset)):
            self.stored[dataset.SOPInstanceUID] = dataset
        return status

    def link(self, expect=None, **settings):
        body = {"is_on": True, "settings": self.settings | settings}
        return self.clinic.admin.call("put", self.path, body, expect)

    def test(self):
        return self.clinic.admin.call("post", f"{self.path}test/")

    def titles(self):
        return [each.SeriesDescription for each in self.stored.values()]


@pytest.fixture
def start_pacs(clinic, settings):
    settings.OUTBOUND_HOSTS, started = ["127.0.0.1", "localhost"], []

    def start(**options):
        started.append(Pacs(clinic, **options))
        return started[-1]

    yield start
    for pacs in started:
        pacs.server.shutdown()


def signed(clinic, zones=("R1",), patient=None, content=None):
    exam = clinic.exam(patient)
    clips = [clinic.clip(exam, zone, content) for zone in zones]
    for clip in clips:
        clinic.answer(clip, grade=0)
    return exam, clips, clinic.sign(exam)["id"]


def standing(clinic, report):
    return clinic.physician.call("get", f"reports/{report}/deliveries/")


def delivered(clinic, report):
    """After whatever waits has had a try."""
    Delivery.objects.update(lease_until=timezone.now())
    work_through("dicom")
    (delivery,) = standing(clinic, report)["deliveries"]
    return delivery["state"], delivery["reason"]


def unzipped(clinic, report, folder):
    zipfile.ZipFile(io.BytesIO(clinic.nurse.download(f"reports/{report}/dicom/"))).extractall(
        folder
    )
    return sorted(folder.glob("*.dcm"))


def test_the_study_is_valid_and_has_the_clips_own_frames_timing_and_scale(clinic, tmp_path):
    times_ms = [0, 100, 150, 300, 400, 450, 600, 700, 800, 900, 1000, 1100, 1250, 1300, 1400]
    video = write_video(tmp_path / "uneven.mp4", screen_frames()[1], times_ms=times_ms)
    patient = clinic.patient("Ñúñez=\\Ōta, 美咲^" + "é" * 80, identifier="H-77")
    _, (clip,), report = signed(clinic, ["L2"], patient, video.read_bytes())
    AnonymisedClip.objects.update(facts=clip.anonymised.facts | {"mm_per_px": 0.25})
    paths = unzipped(clinic, report, tmp_path)
    assert [dciodvfy_errors(path) for path in paths] == [[], []]
    cine, document = map(pydicom.dcmread, paths)
    assert cine.StudyInstanceUID == document.StudyInstanceUID
    assert (cine.PatientName.family_name, cine.PatientID) == ("Ñúñez Ōta", "H-77")
    assert (cine.PatientBirthDate, cine.Laterality) == ("19410309", "L")
    assert cine.SeriesDescription == "L2 Left lower anterior"
    assert np.cumsum(cine.FrameTimeVector) == pytest.approx(times_ms, abs=0.1)
    assert cine.SequenceOfUltrasoundRegions[0].PhysicalDeltaY == 0.025
    with files.store().on_disk(clip.anonymised.video) as path:
        shown = np.stack([frame.pixels for frame in read_all(path)])
    assert np.abs(cine.pixel_array.astype(int) - shown).mean() < 0.5
    assert "Dry lungs." in text_of(document.EncapsulatedDocument)
    first = [path.read_bytes() for path in paths]
    assert [path.read_bytes() for path in unzipped(clinic, report, tmp_path)] == first


def test_an_addendum_and_a_withdrawal_follow_and_nothing_is_doubled(clinic, start_pacs, tmp_path):
    pacs = start_pacs(syntaxes=[ImplicitVRLittleEndian])
    exam, _, report = signed(clinic)
    assert standing(clinic, report)["deliveries"] == []
    pacs.link()
    assert delivered(clinic, report) == ("not_sent", "")
    for _ in range(2):
        clinic.physician.call("post", f"reports/{report}/deliveries/", {"kind": "dicom"})
        assert delivered(clinic, report) == ("delivered", "")
    as_jpeg = pydicom.dcmread(unzipped(clinic, report, tmp_path)[0])
    plain = pacs.stored[as_jpeg.SOPInstanceUID]
    assert np.abs(plain.pixel_array.astype(int) - as_jpeg.pixel_array).mean() < 0.1
    assert (plain.PatientID, plain.IssuerOfPatientID) == (str(exam.patient_id), "LUSWEB")
    clinic.amend(exam, urgent=True)
    assert delivered(clinic, report) == ("delivered", "")
    assert standing(clinic, report)["stranded"] == []
    clinic.admin.call("put", pacs.path, {"is_on": False})
    clinic.amend(exam, entered_in_error=True, text="Wrong patient.")
    assert delivered(clinic, report) == ("waiting", "The link is turned off.")
    pacs.link()
    assert delivered(clinic, report) == ("delivered", "")
    assert standing(clinic, report)["stranded"] == ["R1"]
    assert pacs.titles() == [
        "Lung ultrasound report",
        "R1 Right upper anterior",
        "URGENT: Lung ultrasound report, addendum 1",
        "WITHDRAWN: lung ultrasound report, entered in error",
    ]
    assert len({each.StudyInstanceUID for each in pacs.stored.values()}) == 1
    assert "Wrong patient." in text_of([*pacs.stored.values()][-1].EncapsulatedDocument)
    for number, dataset in enumerate(pacs.stored.values()):
        dataset.save_as(tmp_path / str(number))
        assert dciodvfy_errors(tmp_path / str(number)) == []


def test_a_held_clip_never_leaves_and_follows_once_it_is_let_go(
    clinic, start_pacs, tmp_path, monkeypatch
):
    from lusweb.hospital.dicom import pacs as talking

    (pacs := start_pacs()).link()
    _, (early, late, anothers), report = signed(clinic, ["R1", "R2", "R3"])
    holds.report_identifier(early, clinic.nurse.user)
    AnonymisedClip.objects.filter(clip=anothers).update(tags_match=False)
    assert [path.name for path in unzipped(clinic, report, tmp_path)] == ["01-R2.dcm", "report.dcm"]

    def store_and_hold(*arguments, store=talking.store):
        holds.report_identifier(late, clinic.nurse.user)  # Its file is written already.
        return store(*arguments)

    monkeypatch.setattr(talking, "store", store_and_hold)
    assert delivered(clinic, report) == ("delivered", "")
    assert {each.Modality for each in pacs.stored.values()} == {"DOC"}
    assert [each["is_held"] for each in standing(clinic, report)["withheld"]] == [True, True, False]
    follow_released_clips()
    assert Delivery.objects.get().state == "done"
    holds.confirm_anonymous(early, clinic.admin.user, early.runs.get().pk)
    follow_released_clips()
    assert delivered(clinic, report) == ("delivered", "")
    assert [title for title in pacs.titles() if "report" not in title] == [
        "R1 Right upper anterior"
    ]


def test_a_full_pacs_is_waited_for_and_a_refusal_fails_in_plain_sight(clinic, start_pacs):
    (pacs := start_pacs()).link(ae_title="OTHER")
    _, _, report = signed(clinic)
    assert "Called AE title not recognised" in delivered(clinic, report)[1]
    assert work_through("dicom") == 0  # It pauses between tries.
    pacs.link()
    pacs.answer = lambda dataset: 0xA700
    for _ in range(4):  # more than work that crashes is given
        assert delivered(clinic, report)[0] == "waiting"
    Delivery.objects.update(queued_at=timezone.now() - timedelta(days=8))
    assert delivered(clinic, report)[0] == "failed"
    pacs.answer = lambda dataset: 0xC000 if dataset.Modality == "DOC" else 0
    pacs.link()
    state, reason = delivered(clinic, report)
    assert state == "failed" and "refused the report (status C000" in reason
    assert pacs.titles() == ["R1 Right upper anterior"]
    assert clinic.admin.call("get", pacs.path)["failed"] == 1
    assert [works for works, _ in checks.link_findings()] == [True]
    assert "have failed: 1" in next(checks.warnings())


def test_the_admin_sees_whose_reports_are_held_up_and_retries_hold_up_no_new_one(
    clinic, start_pacs
):
    (pacs := start_pacs()).link(ae_title="OTHER")
    exam, _, withdrawn = signed(clinic, zones=())
    clinic.amend(exam, entered_in_error=True)
    signed(clinic, (), clinic.patient("Ada Other"))
    work_through("dicom")
    Delivery.objects.update(lease_until=timezone.now())
    _, _, fresh = signed(clinic, (), exam.patient)
    assert str(Delivery.front_of("dicom")[0].report_id) == fresh
    listed = clinic.admin.call("get", pacs.path)["undelivered"]
    assert [(each["patient"]["name"], each["is_withdrawal"]) for each in listed] == [
        (NAME, True),
        ("Ada Other", False),
    ]
    assert listed[0]["report"] == withdrawn
    assert Event.objects.filter(action="deliveries.viewed").count() == 1


def test_only_the_operators_hosts_are_sent_to(clinic, start_pacs, settings):
    pacs = start_pacs()
    for allowed in ([], ["localhost"], [f"127.0.0.1:{pacs.settings['port'] + 1}"]):
        settings.OUTBOUND_HOSTS = allowed
        assert "LUSWEB_OUTBOUND_HOSTS" in pacs.link(expect=400)["detail"]
    settings.OUTBOUND_HOSTS = [f"127.0.0.1:{pacs.settings['port']}"]
    assert "no port" in pacs.link(host="127.0.0.1:104", expect=400)["detail"]
    pacs.link()
    _, _, report = signed(clinic, zones=())
    settings.OUTBOUND_HOSTS = []
    assert delivered(clinic, report)[0] == "waiting" and not pacs.test()["ok"]
    assert pacs.stored == {}


def test_tls_checks_both_ends_and_our_key_is_never_shown(clinic, start_pacs, settings):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.configure_trust(context)
    context.verify_mode = ssl.CERT_REQUIRED
    pacs, ours = start_pacs(context=context), authority.issue_cert("lusweb.test")
    key = ours.private_key_pem.bytes().decode()
    pacs.link()
    assert "not trusted" in pacs.test()["detail"]
    pacs.settings["authority"] = authority.cert_pem.bytes().decode()
    pacs.link()
    assert "certificate from us" in pacs.test()["detail"]
    pacs.settings["certificate"] = ours.private_key_and_cert_chain_pem.bytes().decode()
    pacs.link(key=authority.private_key_pem.bytes().decode(), expect=400)
    pacs.link(key=key)
    shown = pacs.link()  # Left out, it is kept.
    assert shown["stored"] == ["key"] and pacs.test()["ok"]
    assert key.splitlines()[1] not in f"{shown}{[*Link.objects.values()]}"
    assert "enter the credentials again" in pacs.link(host="localhost", expect=400)["detail"]

    settings.SECRET_KEY = "as after a restore into a new folder"
    for person in (clinic.nurse, clinic.physician, clinic.admin):
        person.logout()
        person.sign_in()
    _, _, report = signed(clinic, zones=())
    state, reason = delivered(clinic, report)
    assert state == "waiting" and "Enter them again" in reason
    assert "Enter them again" in next(checks.blocked_links())
    pacs.link(key=key)
    assert delivered(clinic, report) == ("delivered", "")
    assert [str(each.PatientName) for each in pacs.stored.values()] == [NAME]
