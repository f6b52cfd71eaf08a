"""An admin's scanners."""

from typing import Any
from uuid import UUID

from django.conf import settings
from django.db.models import QuerySet
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import lookup, managed_service, user_of
from lusweb.accounts.models import Role, User
from lusweb.hospital.api.links import LinkTestSerializer
from lusweb.hospital.checks import try_listener
from lusweb.hospital.devices import remove_device, save_device
from lusweb.hospital.dicom.fields import AeTitle, Certificates
from lusweb.hospital.inbox import waiting_studies
from lusweb.hospital.models import Device
from lusweb.web.api import parsed
from lusweb.web.errors import Refused


class DeviceSerializer(serializers.ModelSerializer):
    ae_title = AeTitle()
    certificate = Certificates(only_first=True)
    nurse = serializers.IntegerField(source="nurse_id", required=False, allow_null=True)

    class Meta:
        model = Device
        fields = ["id", "name", "ae_title", "address", "certificate", "nurse", "last_seen_at"]
        read_only_fields = ["last_seen_at"]

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if not (attrs.get("address") or attrs["certificate"]):
            raise serializers.ValidationError(
                "Give its IP address or its certificate, since anybody can claim an AE title."
            )
        return attrs


class ScannerNurseSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField(source="get_full_name")


class ScannersSerializer(serializers.Serializer):
    port = serializers.IntegerField(allow_null=True, help_text="Null while the listener is off.")
    ae_title = serializers.CharField()
    tls = serializers.BooleanField()
    devices = DeviceSerializer(many=True)
    nurses = ScannerNurseSerializer(many=True)
    waiting = serializers.IntegerField(help_text="Studies in the nurses' inbox.")


def _nurses(service_id: UUID) -> QuerySet[User]:
    here = {"memberships__service": service_id, "memberships__role": Role.NURSE}
    return User.objects.filter(is_active=True, **here).order_by("name")


def _saved(device: Device, request: Request) -> Any:
    given = {"address": None, "nurse_id": None} | parsed(DeviceSerializer, request)
    if given["nurse_id"] not in (None, *(nurse.pk for nurse in _nurses(device.service_id))):
        raise Refused("That is not a nurse of this service.")
    for name, value in given.items():
        setattr(device, name, value)
    return DeviceSerializer(save_device(device, user_of(request))).data


class Devices(APIView):
    @extend_schema(responses=ScannersSerializer)
    def get(self, request: Request, service_id: UUID) -> Response:
        """The registered scanners, and where they must call."""
        service = managed_service(request, service_id)
        scanners = {
            "port": settings.DICOM_PORT,
            "ae_title": settings.DICOM_AE_TITLE,
            "tls": bool(settings.DICOM_CERTIFICATE),
            "devices": Device.objects.filter(service=service).order_by("created_at"),
            "nurses": _nurses(service_id),
            "waiting": waiting_studies().filter(service=service).count(),
        }
        return Response(ScannersSerializer(scanners).data)

    @extend_schema(request=DeviceSerializer, responses={201: DeviceSerializer})
    def post(self, request: Request, service_id: UUID) -> Response:
        return Response(_saved(Device(service=managed_service(request, service_id)), request), 201)


class DeviceDetail(APIView):
    @extend_schema(request=DeviceSerializer, responses=DeviceSerializer)
    def put(self, request: Request, device_id: UUID) -> Response:
        """Replace its settings, as when its certificate is renewed. Its studies go on."""
        device = lookup(Device.objects.all(), user_of(request), device_id, Role.ADMIN)
        return Response(_saved(device, request))

    @extend_schema(responses={204: None})
    def delete(self, request: Request, device_id: UUID) -> Response:
        """It is refused from this moment. What it has sent stays."""
        admin = user_of(request)
        remove_device(lookup(Device.objects.all(), admin, device_id, Role.ADMIN), admin)
        return Response(status=204)


class ListenerTest(APIView):
    @extend_schema(request=None, responses=LinkTestSerializer)
    def post(self, request: Request, service_id: UUID) -> Response:
        """Whether the listener is running, and when a scanner of this service last called it."""
        ok, detail = try_listener(managed_service(request, service_id).pk)
        return Response({"ok": ok, "detail": detail})
