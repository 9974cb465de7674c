"""Labels and votes as files, snapshots, and the differences between them."""

from typing import Any

from django.http import StreamingHttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from crowdqc_django.api.base import Strict, id_field
from crowdqc_django.api.downloads import TABLE, RecordView
from crowdqc_django.exports import differences, files, labels, votes
from crowdqc_django.exports.sources import Source
from crowdqc_django.host import projects
from crowdqc_django.models.records import FrozenExport
from crowdqc_django.selectors.exporting import accuracy
from crowdqc_django.services import freezing


class ExportStateSerializer(serializers.Serializer[Any]):
    pending = serializers.IntegerField(help_text="Changes that the labels do not reflect yet.")
    id_fields = serializers.ListField(child=serializers.CharField())
    accuracy = serializers.JSONField(allow_null=True, help_text="As the random audit measured it.")


class ExportView(RecordView):
    @extend_schema(responses=ExportStateSerializer)
    def get(self, request: Request, **_: Any) -> Response:
        project = self.project
        fields = projects.data_fields(project.pk)
        state = {"pending": project.pending, "id_fields": fields, "accuracy": accuracy(project)}
        return Response(ExportStateSerializer(state).data)


class TableOptions(Strict):
    # Not `format`, which Django REST framework keeps for itself.
    type = serializers.ChoiceField(files.TABLES, default="csv", source="style")
    id_field = serializers.CharField(
        default="", allow_blank=True, trim_whitespace=False, help_text="A field of the task data."
    )


class LabelOptions(TableOptions):
    type = serializers.ChoiceField(labels.STYLES, default="csv", source="style")
    settled = serializers.BooleanField(default=False, help_text="Only agreed, decided and gold.")
    snapshot = id_field(default=None, allow_null=True)


class LabelsFileView(RecordView):
    @extend_schema(
        parameters=[LabelOptions], responses=TABLE | {(200, "application/json"): OpenApiTypes.ANY}
    )
    def get(self, request: Request, **_: Any) -> StreamingHttpResponse:
        """One row a task. The header Crowdqc-Pending is 0 unless the labels are behind."""
        options = self.checked(LabelOptions, request.query_params)
        source = Source.of(self.project, options.pop("snapshot"))
        response = labels.labels_file(source, **options).response()
        response["Crowdqc-Pending"] = (source.snapshot or self.project).pending
        return response


class VoteOptions(TableOptions):
    pseudonyms = serializers.BooleanField(default=False)


class VotesFileView(RecordView):
    @extend_schema(parameters=[VoteOptions], responses=TABLE)
    def get(self, request: Request, **_: Any) -> StreamingHttpResponse:
        """One row a vote, as `crowdqc aggregate` reads them."""
        options = self.checked(VoteOptions, request.query_params)
        return votes.votes_file(self.project, **options).response()


class SnapshotSerializer(Strict, serializers.ModelSerializer[Any]):
    class Meta:
        model = FrozenExport
        read_only_fields = ("id", "created_at", "created_by", "task_count", "pending", "accuracy")
        fields = ("name", *read_only_fields)


class SnapshotsView(RecordView):
    @extend_schema(responses=SnapshotSerializer(many=True))
    def get(self, request: Request, **_: Any) -> Response:
        return self.page(self.project.snapshots.all(), SnapshotSerializer)

    @extend_schema(request=SnapshotSerializer, responses={201: SnapshotSerializer})
    def post(self, request: Request, **_: Any) -> Response:
        made = freezing.freeze(self.project.pk, request.user, **self.checked(SnapshotSerializer))
        return Response(SnapshotSerializer(made).data, 201)


class SnapshotView(RecordView):
    @extend_schema(responses=SnapshotSerializer)
    def get(self, request: Request, snapshot_id: int, **_: Any) -> Response:
        return Response(SnapshotSerializer(Source.of(self.project, snapshot_id).snapshot).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, snapshot_id: int, **_: Any) -> Response:
        freezing.discard(self.project.pk, request.user, snapshot_id)
        return Response(status=204)


class DiffOptions(TableOptions):
    against = id_field(default=None, allow_null=True, help_text="A snapshot. Empty for today.")


class DiffFileView(RecordView):
    @extend_schema(parameters=[DiffOptions], responses=TABLE)
    def get(self, request: Request, snapshot_id: int, **_: Any) -> StreamingHttpResponse:
        """One row for each label that differs."""
        options = self.checked(DiffOptions, request.query_params)
        old, new = (Source.of(self.project, pk) for pk in (snapshot_id, options.pop("against")))
        return differences.differences_file(old, new, **options).response()
