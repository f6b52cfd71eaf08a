from lusweb.hospital.models import Instance
from tests.hospital import register, scan, send
from tests.routes import ALL, A, N, P

ROUTES = {
    "hospital": {"get": A},
    "inbox": {"get": N},
    "api-link": {"get": A, "put": A},
    "api-link-test": {"post": A},
    "api-devices": {"get": A, "post": A},
    "api-listener-test": {"post": A},
    "api-device": {"put": A, "delete": A},
    "api-report-dicom": {"get": ALL},
    "api-deliveries": {"get": ALL, "post": P | A},
    "api-inbox": {"get": N},
    "api-inbox-candidate": {"get": N},
    "api-inbox-file": {"post": N},
    "api-inbox-discard": {"post": N},
    "api-inbox-picture": {"get": N},
}


def ids(clinic):
    send(device := register(clinic), scan())
    instance = Instance.objects.get()
    return {
        "kind": "dicom",
        "device_id": device.pk,
        "study_id": instance.study_id,
        "instance_id": instance.pk,
    }
