from lusweb.reading.phrases import keep_phrase
from lusweb.reports.models import KeyFrame
from tests.routes import ALL, P

ROUTES = {
    "api-m-mode": {"post": P},
    "api-key-frame": {"get": ALL},
    "api-phrases": {"get": P, "post": P},
    "api-phrase": {"delete": P},
}


def ids(clinic):
    return {
        "key_frame_id": KeyFrame.objects.earliest("created_at").pk,
        "phrase_id": keep_phrase(clinic.physician.user, "plan", "Carry on.").pk,
    }
