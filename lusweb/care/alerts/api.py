import base64
from datetime import timedelta

from cryptography.hazmat.primitives.asymmetric import ec
from django.conf import settings
from django.db import transaction
from django.utils import timezone
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.exceptions import Throttled
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import user_of
from lusweb.care.alerts import subscriptions
from lusweb.care.alerts.models import Alert, AlertDelivery
from lusweb.care.alerts.push_services import is_push_service, public_key
from lusweb.care.alerts.raising import queue_deliveries
from lusweb.web.api import parsed

BETWEEN_TESTS = timedelta(seconds=30)
MOST_SHOWN = 10


def _decoded(text: str) -> bytes:
    return base64.b64decode(text + "=" * (-len(text) % 4), altchars="-_", validate=True)


class PushKeysSerializer(serializers.Serializer):
    p256dh = serializers.CharField(max_length=100)
    auth = serializers.CharField(max_length=32)

    def validate(self, attrs: dict[str, str]) -> dict[str, str]:
        try:
            point, secret = _decoded(attrs["p256dh"]), _decoded(attrs["auth"])
            ec.EllipticCurvePublicKey.from_encoded_point(ec.SECP256R1(), point)
        except ValueError:
            point = secret = b""
        if (len(point), len(secret)) != (65, 16):
            raise serializers.ValidationError("These are not the keys of a push subscription.")
        return attrs


class SubscriptionSerializer(serializers.Serializer):
    """As the browser's `PushSubscription.toJSON()` gives it."""

    endpoint = serializers.CharField(max_length=2000)
    keys = PushKeysSerializer()

    def validate_endpoint(self, endpoint: str) -> str:
        if not is_push_service(endpoint):
            raise serializers.ValidationError("This server does not post to that push service.")
        return endpoint


class AlertDeliverySerializer(serializers.ModelSerializer):
    title = serializers.CharField(source="alert.get_kind_display")
    by = serializers.CharField(source="queue")
    state = serializers.CharField()

    class Meta:
        model = AlertDelivery
        fields = ["created_at", "title", "by", "state", "stage", "failure"]


class AlertsSerializer(serializers.Serializer):
    user = serializers.IntegerField()
    key = serializers.CharField(help_text="For `applicationServerKey`. Empty if push is off.")
    sends_mail = serializers.BooleanField()
    email = serializers.CharField()
    recent = AlertDeliverySerializer(many=True)


class Alerts(APIView):
    @extend_schema(responses=AlertsSerializer)
    def get(self, request: Request) -> Response:
        """How alerts reach you, and what became of the last few."""
        hers = AlertDelivery.objects.filter(user=(user := user_of(request)))
        alerts = {
            "user": user.pk,
            "key": public_key() if settings.PUSH_SERVICES else "",
            "sends_mail": bool(settings.EMAIL_HOST),
            "email": user.email,
            "recent": hers.select_related("alert").order_by("-created_at")[:MOST_SHOWN],
        }
        return Response(AlertsSerializer(alerts).data)


class ThisBrowser(APIView):
    @extend_schema(request=SubscriptionSerializer, responses={204: None})
    def put(self, request: Request) -> Response:
        """Have your alerts pushed to this browser."""
        given = parsed(SubscriptionSerializer, request)
        subscription = subscriptions.subscribe(user_of(request), request, **given)
        subscriptions.remember(subscription, request, response := Response(status=204))
        return response

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        subscriptions.end(subscriptions.of_this_browser(request))
        return Response(status=204)


class TestAlert(APIView):
    @extend_schema(request=None, responses={202: None})
    def post(self, request: Request) -> Response:
        """Send yourself a test, by every way that an alert would come."""
        user, now = user_of(request), timezone.now()
        tests = AlertDelivery.objects.filter(user=user, alert__kind=Alert.Kind.TEST)
        with transaction.atomic():
            if tests.filter(created_at__gt=now - BETWEEN_TESTS).exists():
                raise Throttled(detail="A test has just been sent. Give it half a minute.")
            queue_deliveries(Alert.objects.create(kind=Alert.Kind.TEST, since=now), user)
        return Response(status=202)
