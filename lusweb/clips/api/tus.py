"""The tus 1.0 protocol, with its creation, checksum, expiration and termination extensions."""

import base64
import uuid
from typing import Any
from uuid import UUID

from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.urls import reverse
from django.utils import timezone
from django.utils.http import http_date
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from inference.media.readers import refusals
from inference.media.readers.source import MAX_BYTES
from lusweb.accounts.access import services_of, user_of
from lusweb.accounts.models import Role
from lusweb.clips import uploads
from lusweb.clips.models import Upload
from lusweb.clips.retakes import chosen_for_retake
from lusweb.exams.access import get_exam
from lusweb.web.errors import Refused

VERSION = "1.0.0"
BYTES = "application/offset+octet-stream"


class WrongVersion(Refused):
    status = 412


class Metadata(serializers.Serializer):
    """Anything else that a client sends, such as the file's name, may name the patient, and is dropped."""

    exam = serializers.UUIDField()
    zone = serializers.CharField(max_length=3)
    clip = serializers.UUIDField(default=uuid.uuid4)
    replaces = serializers.UUIDField(default=None)
    retake = serializers.BooleanField(default=False)


def _headers(*names: str) -> list[OpenApiParameter]:
    version = OpenApiParameter("Tus-Resumable", str, "header", required=True, enum=[VERSION])
    kinds = {"Upload-Metadata": str}
    return [
        version,
        *(OpenApiParameter(n, kinds.get(n, int), "header", required=True) for n in names),
    ]


class TusView(APIView):
    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        """Some clients and proxies cannot send PATCH. The check for CSRF sees the meant method."""
        request.method = request.headers.get("X-HTTP-Method-Override", "").upper() or request.method
        return super().dispatch(request, *args, **kwargs)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        if request.method != "OPTIONS" and request.headers.get("Tus-Resumable") != VERSION:
            raise WrongVersion(f"This server speaks tus {VERSION}.")

    @property
    def default_response_headers(self) -> dict[str, str]:
        return {"Tus-Resumable": VERSION, "Tus-Version": VERSION}

    def options(self, request: Any, *args: Any, **kwargs: Any) -> Response:
        abilities = {
            "Tus-Extension": "creation,checksum,expiration,termination",
            "Tus-Checksum-Algorithm": ",".join(uploads.CHECKSUMS),
            "Tus-Max-Size": str(MAX_BYTES),
        }
        return Response(status=204, headers=abilities)


class Uploads(TusView):
    @extend_schema(
        parameters=_headers("Upload-Length", "Upload-Metadata"),
        request=None,
        responses={201: None, 412: None, 413: None},
    )
    def post(self, request: Request) -> Response:
        """Start an upload. Its metadata are `exam`, `zone`, and optionally `clip` and `replaces`."""
        services_of(user := user_of(request), Role.NURSE)
        pairs = _known_pairs(request.headers.get("Upload-Metadata", ""))
        form = Metadata(data={key: _decoded(text).decode("latin-1") for key, text in pairs.items()})
        form.is_valid(raise_exception=True)
        given, length = form.validated_data, _number(request, "Upload-Length")
        exam = get_exam(user, given["exam"], Role.NURSE)
        if length > MAX_BYTES:
            return Response({"detail": refusals.TOO_BIG}, 413)
        upload = uploads.begin(
            pk=given["clip"],
            user=user,
            exam=exam,
            zone=given["zone"],
            length=length,
            replaces=chosen_for_retake(exam, given["zone"], given["replaces"], given["retake"]),
            metadata=",".join(f"{key} {text}" for key, text in pairs.items()),
        )
        return _offset_response(upload, 201, Location=reverse("api-upload", args=[upload.pk]))


class UploadDetail(TusView):
    def _upload(self, request: Request, upload_id: UUID) -> Upload:
        user = user_of(request)
        mine = Upload.objects.filter(user=user, exam__service_id__in=user.services(Role.NURSE))
        return get_object_or_404(mine, pk=upload_id, expires_at__gt=timezone.now())

    def head(self, request: Request, upload_id: UUID) -> Response:
        upload = uploads.settled(self._upload(request, upload_id))
        headers = {"Upload-Metadata": upload.metadata} if upload.metadata else {}
        return _offset_response(upload, 200, **headers)

    @extend_schema(
        parameters=_headers("Upload-Offset"),
        request={BYTES: bytes},
        responses={204: None, 412: None, 415: None, 460: None},
    )
    def patch(self, request: Request, upload_id: UUID) -> Response:
        """Add bytes. When the last have been accepted, the clip exists and is queued."""
        upload = self._upload(request, upload_id)
        if request.content_type != BYTES:
            return Response({"detail": f"Send the bytes as {BYTES}."}, 415)
        algorithm, _, digest = request.headers.get("Upload-Checksum", "").partition(" ")
        if algorithm and algorithm not in uploads.CHECKSUMS:
            raise Refused(f"The checksum must be one of {', '.join(uploads.CHECKSUMS)}.")
        checksum = (algorithm, _decoded(digest)) if algorithm else None
        body: Any = request._request  # `request.stream` is None for a chunked body.
        uploads.append(upload, _number(request, "Upload-Offset"), body, checksum)
        return _offset_response(upload, 204)

    @extend_schema(parameters=_headers(), responses={204: None, 412: None})
    def delete(self, request: Request, upload_id: UUID) -> Response:
        uploads.discard(self._upload(request, upload_id))
        return Response(status=204)


def _offset_response(upload: Upload, status: int, **headers: str) -> Response:
    headers["Upload-Offset"], headers["Upload-Length"] = str(upload.offset), str(upload.length)
    headers["Upload-Expires"] = http_date(upload.expires_at.timestamp())
    return Response(status=status, headers=headers)


def _known_pairs(header: str) -> dict[str, str]:
    pairs = (pair.strip().partition(" ") for pair in header.split(","))
    return {key: text for key, _, text in pairs if key in Metadata().fields}


def _number(request: Request, header: str) -> int:
    value = request.headers.get(header, "")
    if not (value.isascii() and value.isdigit() and len(value) < 19):
        raise Refused(f"{header} must be a whole number of bytes.")
    return int(value)


def _decoded(value: str) -> bytes:
    try:
        return base64.b64decode(value, validate=True)
    except ValueError:
        raise Refused("A header's value is not valid base64.") from None
