from lusweb.exams.models import Clip
from tests.routes import ALL, N, P

ROUTES = {
    "api-visit-log": {"get": N},
    "api-briefing": {"get": N},
    "api-conversation": {"get": N | P, "post": N | P},
    "api-conversation-read": {"post": N | P},
    "api-message-picture": {"get": N | P},
    "api-replies": {"get": P},
    "alerts": {"get": ALL},
    "api-alerts": {"get": ALL},
    "api-alerts-browser": {"put": ALL, "delete": ALL},
    "api-alerts-test": {"post": ALL},
}


def ids(clinic):
    clip = Clip.objects.earliest("created_at")
    frame = {"clip": clip.pk, "frame": 0}
    message = clinic.physician.call("post", f"exams/{clip.exam_id}/conversation/", frame)
    return {"message_id": message["id"]}
