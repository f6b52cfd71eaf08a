"""A physician's own phrases, for the parts of her reports. Nobody else sees them."""

from uuid import UUID

from django.db import transaction
from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import services_of, user_of
from lusweb.accounts.models import Role, User
from lusweb.reading.models import Phrase
from lusweb.web.api import parsed
from lusweb.web.errors import Refused

MOST_PHRASES = 60


@transaction.atomic
def keep_phrase(physician: User, part: str, text: str) -> Phrase:
    """Keeping it twice changes nothing."""
    User.objects.select_for_update().get(pk=physician.pk)
    hers = Phrase.objects.filter(physician=physician)
    if kept := hers.filter(part=part, text=text).first():
        return kept
    if hers.count() >= MOST_PHRASES:
        raise Refused(f"You can keep {MOST_PHRASES} phrases. Remove one first.")
    return Phrase.objects.create(physician=physician, part=part, text=text)


class PhraseSerializer(serializers.ModelSerializer):
    class Meta:
        model = Phrase
        fields = ["id", "part", "text"]


def physician_of(request: Request) -> User:
    services_of(user := user_of(request), Role.PHYSICIAN)
    return user


class Phrases(APIView):
    @extend_schema(responses=PhraseSerializer(many=True))
    def get(self, request: Request) -> Response:
        hers = Phrase.objects.filter(physician=physician_of(request)).order_by("created_at")
        return Response(PhraseSerializer(hers, many=True).data)

    @extend_schema(request=PhraseSerializer, responses={201: PhraseSerializer})
    def post(self, request: Request) -> Response:
        """Keep a phrase. It is no part of any patient's record, so it must name nobody."""
        phrase = keep_phrase(physician_of(request), **parsed(PhraseSerializer, request))
        return Response(PhraseSerializer(phrase).data, 201)


class PhraseDetail(APIView):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, phrase_id: UUID) -> Response:
        get_object_or_404(Phrase, physician=physician_of(request), pk=phrase_id).delete()
        return Response(status=204)
