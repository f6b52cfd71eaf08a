"""A nurse's log: every exam of her own, with what physicians said of its pictures."""

from django.db.models import Avg, Count, Prefetch
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from lusweb.accounts.access import services_of, user_of
from lusweb.accounts.models import Role
from lusweb.audit.log import record_listing
from lusweb.care.conversation.messages import score_of_exam
from lusweb.care.conversation.models import Message
from lusweb.exams.models import Exam
from lusweb.exams.serializers import PatientSerializer
from lusweb.web.api import checked

PAGE = 50


class LogQuerySerializer(serializers.Serializer):
    page = serializers.IntegerField(min_value=1, max_value=100_000, default=1)


class AdviceSerializer(serializers.Serializer):
    author = serializers.CharField()
    text = serializers.CharField()


class LoggedExamSerializer(serializers.ModelSerializer):
    patient = PatientSerializer()
    score = serializers.IntegerField(allow_null=True, help_text="Picture quality, from 1 to 5.")
    advice = AdviceSerializer(many=True)

    class Meta:
        model = Exam
        fields = ["id", "patient", "scanned_at", "protocol", "withdrawn_at", "score", "advice"]


class LogSerializer(serializers.Serializer):
    count = serializers.IntegerField(help_text="These three leave out withdrawn exams.")
    scored = serializers.IntegerField()
    mean_score = serializers.FloatField(allow_null=True)
    exams = LoggedExamSerializer(many=True)
    has_more = serializers.BooleanField()


class OwnLog(APIView):
    @extend_schema(parameters=[LogQuerySerializer], responses=LogSerializer)
    def get(self, request: Request) -> Response:
        """Your own exams, the newest first, 50 to a page."""
        services = services_of(nurse := user_of(request), Role.NURSE)
        start = (checked(LogQuerySerializer, request.query_params)["page"] - 1) * PAGE
        record_listing(nurse, "log.viewed")
        hers = Exam.objects.filter(operator=nurse, service_id__in=services, kind=Exam.Kind.CLINICAL)
        scored = hers.annotate(score=score_of_exam())
        advice = Message.objects.filter(is_advice=True).exclude(text="").select_related("author")
        listed = scored.select_related("patient").order_by("-created_at")
        listed = listed.prefetch_related(Prefetch("messages", advice, to_attr="advice"))
        exams = list(listed[start : start + PAGE + 1])
        totals = scored.filter(withdrawn_at=None).aggregate(
            count=Count("pk"), scored=Count("score"), mean_score=Avg("score")
        )
        log = totals | {"exams": exams[:PAGE], "has_more": len(exams) > PAGE}
        return Response(LogSerializer(log).data)
