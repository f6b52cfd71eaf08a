"""The FHIR bundle, and its delivery to a stand-in record system."""

import base64
import copy
import json
import ssl
import subprocess
from pathlib import Path

import pytest
import trustme
from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

import lusweb.hospital.worker  # noqa: F401 (it tells workers how to deliver)
from lusweb.hospital.fhir.patients import by_identifier
from lusweb.hospital.links import save_link, try_link
from lusweb.hospital.models import Delivery
from lusweb.jobs.turns import work_through
from lusweb.web.errors import Refused
from tests.fhir.stand_in import BASIC, CAPABILITIES, RecordSystem, matching
from tests.pdfs import text_of

MRN, BORN = "https://hospital.example.org/mrn", "1941-03-09"
VITALS = {"breaths": 22, "spo2": 94, "systolic": 118, "pulse": 96, "temperature": 37.2}
VITALS |= {"weight_kg": 71.5, "on_oxygen": True, "consciousness": "alert"}
FAULTS = {
    "category": ("8867-4", lambda pulse: pulse.pop("category")),
    "OxygenSatCode": ("2708-6", lambda spo2: spo2["code"]["coding"].pop()),
    "BPCode": ("85354-9", lambda panel: panel.update(panel.pop("component")[0])),
    "DiastolicBP": ("85354-9", lambda panel: panel["component"].pop()),
}


def validated(*bundles):
    command = ["node", Path(__file__).with_name("validate.mjs")]
    return json.loads(subprocess.check_output(command, input=json.dumps(bundles).encode()))


def coded(resources, code):
    (found,) = (
        each
        for each in resources
        if code in [coding["code"] for coding in each.get("code", {}).get("coding", ())]
    )
    return found


def resources_of(bundle):
    return [entry["resource"] for entry in bundle["entry"]]


@pytest.fixture
def hospital(clinic, settings):
    with RecordSystem() as system:
        settings.OUTBOUND_HOSTS = [f"127.0.0.1:{system.server_port}"]

        def link(**more):
            values = {"url": f"{system.origin}/r4/", "identifier_system": MRN, "secret": ""} | more
            by = clinic.admin.user
            return save_link(
                service=clinic.service, kind="fhir", by=by, is_on=True, settings=values
            )

        system.link = link
        link()
        yield system


def exam_of(clinic, identifier="A1", **details):
    return clinic.exam(clinic.patient(identifier=identifier), **details)


def deliver():
    Delivery.objects.update(lease_until=timezone.now(), queued_at=timezone.now())
    work_through("fhir")
    return Delivery.objects.latest("created_at")


def test_the_download_and_the_transaction_pass_r4_and_its_vital_sign_profiles(clinic, hospital):
    hospital.link(creates_patients=True)
    clip = clinic.clip(exam_of(clinic, vitals=VITALS, symptoms={"swelling": "ankles"}), "R4")
    caliper = {"kind": "caliper", "of": "fluid", "frame": 0, "depth_mm": 120, "depth_px": 200}
    marks = [caliper | {"start": [100, 60], "end": [100, 90]}]
    signs = {"effusion": True, "effusion_size": "moderate", "consolidation": False}
    clinic.answer(clip, grade=2, b_line_count=4, marks=marks, **signs)
    report = clinic.sign(clip.exam, urgent=True, next_scan_in_days=2)
    bundle = clinic.nurse.call("get", f"reports/{report['id']}/fhir/")
    diagnostic, *others = resources_of(bundle)

    assert (
        bundle["type"] == "collection"
        and diagnostic["conclusionCode"][0]["text"] == "Urgent finding"
    )
    for words in ("Moderate effusion", "Swelling: ankles", "Limitation: R1", "Next scan: Due"):
        assert words in diagnostic["conclusion"]
    assert "Urgent finding" in text_of(base64.b64decode(diagnostic["presentedForm"][0]["data"]))
    assert diagnostic["presentedForm"][0]["url"].endswith(f"/api/reports/{report['id']}/pdf/")
    assert others[-1]["identifier"][0]["system"] == clinic.service.pk.urn
    assert coded(others, "2708-6")["note"] == [{"text": "Air or oxygen: on oxygen"}]
    assert coded(others, "371825009")["valueBoolean"] is True
    assert coded(others, "1104441000000107")["valueCodeableConcept"]["text"] == "Alert"
    assert coded(others, "1104051000000101")["valueQuantity"]["value"] == 6
    (zone,) = (each for each in others if "valueInteger" in each)
    parts = zone["component"]
    assert (zone["valueInteger"], coded(parts, "b_line_count")["valueInteger"]) == (2, 4)
    assert [coded(parts, code)["valueBoolean"] for code in ("60046008", "95436008")] == [
        True,
        False,
    ]
    signed = next(each for each in report["content"]["zones"] if each["code"] == "R4")
    assert coded(parts, "fluid_mm")["valueQuantity"]["value"] == signed["measurements"][0]["mm"]
    assert len(parts) == 5  # Sliding was not assessed.

    # The validator must refuse each fault of release 0.2's bundle, or its silence means nothing.
    faulty = {fault: copy.deepcopy(bundle) for fault in FAULTS}
    for fault, (code, spoil) in FAULTS.items():
        spoil(coded(resources_of(faulty[fault]), code))
    assert deliver().state == "done"
    good, also_good, *bad = validated(bundle, *hospital.bundles, *faulty.values())
    assert good == also_good == []
    for fault, errors in zip(FAULTS, bad, strict=True):
        assert fault in " ".join(errors)


def test_addenda_and_a_withdrawal_follow_and_nothing_is_doubled(clinic, hospital):
    hers = hospital.add_patient(MRN, "A1", birthDate=BORN, name=[{"family": "Theirs"}])
    before = copy.deepcopy(hospital.all("Patient"))
    clinic.sign(exam := exam_of(clinic, vitals=VITALS))
    hospital.loses_answers = True
    assert deliver().state == "queued" and hospital.all("DiagnosticReport")
    stored, hospital.loses_answers = copy.deepcopy(hospital.store), False
    assert deliver().state == "done" and len(hospital.bundles) == 2 and hospital.store == stored
    (report,) = hospital.all("DiagnosticReport")
    assert report["subject"] == {"reference": hers} and "url" not in report["presentedForm"][0]

    clinic.correct(exam, vitals=VITALS | {"pulse": None, "on_oxygen": False})
    clinic.amend(exam, text="The pulse was another patient's.")
    deliver()
    (report,), observations = hospital.all("DiagnosticReport"), hospital.all("Observation")
    assert report["status"] == "appended" and len(report["result"]) == len(observations) - 1
    statuses = [coded(observations, code)["status"] for code in ("8867-4", "2708-6", "9279-1")]
    assert statuses == ["entered-in-error", "amended", "final"]
    news2 = coded(observations, "1104051000000101")
    assert "valueQuantity" not in news2 and "incomplete" in news2["dataAbsentReason"]["text"]

    clinic.amend(exam, text="Wrong patient.", entered_in_error=True)
    deliver()
    assert hospital.store.keys() == stored.keys() and hospital.all("Patient") == before
    assert {each.get("status") for each in hospital.store.values()} == {None, "entered-in-error"}
    assert set(hospital.paths) == {"/r4", "/r4/Patient/_search"}


def test_a_patient_is_never_guessed(clinic, hospital):
    hospital.add_patient(MRN, "other", birthDate="1950-01-01")
    hospital.add_patient(MRN, "merged", birthDate=BORN, link=[{"type": "replaced-by"}])
    for _ in range(2):
        hospital.add_patient(MRN, "twice", birthDate=BORN)
    for number, reason in {
        "other": "another date of birth",
        "merged": "merged",
        "twice": "several patients",
        "x,twice": "no patient with",
        "": "no record number",
    }.items():
        clinic.sign(exam_of(clinic, number))
        assert deliver().state == "failed" and reason in deliver().failure
    assert hospital.bundles == []

    hospital.link(creates_patients=True)
    clinic.sign(clinic.exam(Delivery.objects.latest("created_at").report.exam.patient))
    deliver()
    assert (len(hospital.all("Patient")), len(hospital.all("DiagnosticReport"))) == (4 + 2, 3)


@given(st.text(min_size=1), st.text(min_size=1))
def test_a_search_finds_its_own_record_number_and_no_other(value, other):
    def patient(number):
        return {"resourceType": "Patient", "identifier": [{"system": MRN, "value": number}]}

    store = {number: patient(number) for number in (value, other, f"{value},{other}")}
    for number in store:
        assert matching(store, "Patient", by_identifier(store[number]["identifier"][0])) == [
            store[number]
        ]


def test_only_a_confirmed_transaction_is_delivered_and_no_failure_names_a_patient(clinic, hospital):
    hospital.add_patient(MRN, "A1", birthDate=BORN)
    clinic.sign(exam_of(clinic))
    outcome = {
        "resourceType": "OperationOutcome",
        "issue": [{"code": "invalid", "diagnostics": "Marbury"}],
    }
    part = {
        "resourceType": "Bundle",
        "type": "transaction-response",
        "entry": [{"response": {"status": "201"}}],
    }
    for refusal, state, reason in (
        ((503, outcome), "queued", "status 503"),
        ((401, outcome), "queued", "credentials"),
        ((200, "<html>"), "queued", "not with a FHIR Bundle"),
        ((422, outcome), "failed", "status 422, invalid"),
        ((307, {}), "failed", "redirects"),
        ((200, part), "failed", "did not confirm"),
    ):
        hospital.link()
        hospital.refusals = [refusal]
        delivery = deliver()
        assert delivery.state == state and reason in delivery.failure + delivery.stage
        assert "Marbury" not in str(Delivery.objects.values())
    hospital.link()
    assert deliver().state == "done" and "/elsewhere" not in hospital.paths


def test_test_this_tries_the_version_and_each_kind_of_credential(hospital):
    client = {"username": "lusweb", "secret": "s3cret"}
    for authorization, credentials in {
        "Bearer s3cret": {"secret": "s3cret"},
        BASIC: client,
        "Bearer granted": client | {"token_url": f"{hospital.origin}/token"},
    }.items():
        hospital.authorization = authorization
        assert try_link(hospital.link(**credentials))[0]
        is_ok, said = try_link(link := hospital.link(**credentials | {"secret": "wrong"}))
        assert not is_ok and "401" in said and "wrong" not in str(vars(link))
    hospital.capabilities = CAPABILITIES | {"fhirVersion": "3.0.2"}
    assert "Only R4" in try_link(hospital.link())[1]
    with pytest.raises(Refused, match="may not connect"):
        hospital.link(**client, token_url="http://127.0.0.1:1/token")


def test_a_hospitals_own_authority_is_trusted_once_the_operator_names_it(
    hospital, settings, monkeypatch
):
    authority, context = trustme.CA(), ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    with RecordSystem(context) as system, authority.cert_pem.tempfile() as file:
        settings.OUTBOUND_HOSTS = [f"{n}:{system.server_port}" for n in ("127.0.0.1", "localhost")]
        link = hospital.link(url=f"{system.origin}/r4")
        assert "does not trust" in try_link(link)[1]
        monkeypatch.setenv("SSL_CERT_FILE", file)
        assert try_link(link)[0]
        misnamed = hospital.link(url=f"https://localhost:{system.server_port}/r4")
        assert "does not trust" in try_link(misnamed)[1]
