from django.urls import path

from crowdqc_django.api import alerts, exports, pay, schema

urlpatterns = [
    path("export/", exports.ExportView.as_view()),
    path("export/labels/", exports.LabelsFileView.as_view(), name="export-labels"),
    path("export/votes/", exports.VotesFileView.as_view(), name="export-votes"),
    path("snapshots/", exports.SnapshotsView.as_view()),
    path("snapshots/<id:snapshot_id>/", exports.SnapshotView.as_view()),
    path("snapshots/<id:snapshot_id>/diff/", exports.DiffFileView.as_view(), name="export-diff"),
    path("pay/", pay.PayView.as_view()),
    path("pay/csv/", pay.PayFileView.as_view(), name="pay-file"),
    path("pay/periods/", pay.PeriodsView.as_view()),
    path("pay/corrections/", pay.CorrectionsView.as_view()),
    path("alerts/", alerts.AlertsView.as_view()),
    path("alerts/settings/", alerts.AlertSettingsView.as_view()),
    path("alerts/test/", alerts.TestAlertView.as_view()),
    path("schema/", schema.SchemaView.as_view()),
]
