"""Uploads: a gold file, and a table about people."""

from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from crowdqc_django.api.base import LeadView, Strict
from crowdqc_django.api.workspace import counts
from crowdqc_django.services import uploads
from crowdqc_plugin.formats.gold_import import GoldMapping, Upload


class FileUpload(Strict):
    file = serializers.FileField()
    sheet = serializers.CharField(default=None)
    encoding = serializers.CharField(default=None)
    decimal = serializers.ChoiceField([".", ","], default=None)


def _upload(asked: dict[str, Any]) -> Upload:
    how = {name: asked[name] for name in ("sheet", "encoding", "decimal")}
    return uploads.received(asked["file"], **how)


class GoldMappingSerializer(Strict):
    task_column = serializers.CharField(allow_null=True)
    data_field = serializers.CharField(default=None, allow_null=True, help_text="Null for the id.")
    label_columns = serializers.DictField(child=serializers.CharField(), default=dict)
    explanation_column = serializers.CharField(default=None, allow_null=True)


class GoldUpload(FileUpload):
    mapping = serializers.JSONField(default=None, help_text="Left out, the likeliest is used.")
    overwrite = serializers.BooleanField(default=False)
    commit = serializers.BooleanField(default=False, help_text="Otherwise this is a preview.")


class PreviewRowSerializer(serializers.Serializer[Any]):
    row = serializers.IntegerField()
    key = serializers.CharField()
    status = serializers.CharField()
    reason = serializers.CharField()
    task = serializers.IntegerField(allow_null=True)
    answer = serializers.CharField()


class GoldPreviewSerializer(serializers.Serializer[Any]):
    mapping = GoldMappingSerializer()
    warnings = serializers.ListField(child=serializers.CharField())
    counts = counts()
    saved = serializers.IntegerField()
    rows = PreviewRowSerializer(many=True)


class GoldImportView(LeadView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=GoldUpload, responses=GoldPreviewSerializer)
    def post(self, request: Request, **_: Any) -> Response:
        """Preview a file of gold answers and, with `commit`, store the rows that matched."""
        asked = self.checked(GoldUpload)
        upload = _upload(asked)
        outline = uploads.outline(self.project, upload)
        mapping = outline.suggested
        if asked["mapping"] is not None:
            mapping = GoldMapping(**self.checked(GoldMappingSerializer, asked["mapping"]))
        found = uploads.preview(self.project, upload, mapping, asked["overwrite"])
        saved = (
            uploads.import_gold(self.project, request.user, upload, found) if asked["commit"] else 0
        )
        reply = {"mapping": mapping, "warnings": outline.warnings, "saved": saved}
        return Response(
            GoldPreviewSerializer(reply | {"counts": found.counts, "rows": found.rows}).data
        )


class WarningsSerializer(serializers.Serializer[Any]):
    warnings = serializers.ListField(child=serializers.CharField())


class AttributesView(LeadView):
    parser_classes = [MultiPartParser]

    @extend_schema(request=FileUpload, responses=WarningsSerializer)
    def post(self, request: Request, **_: Any) -> Response:
        """Replace what is known about people with a table that has a column named email."""
        upload = _upload(self.checked(FileUpload))
        return Response({"warnings": uploads.set_attributes(self.project.pk, request.user, upload)})
