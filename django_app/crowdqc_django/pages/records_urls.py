from django.urls import path

from crowdqc_django.pages import alerts, export, pay

urlpatterns = [
    path("quality/export/", export.export, name="export"),
    path("quality/export/<id:snapshot_id>/", export.diff, name="export-diff"),
    path("quality/export/<id:snapshot_id>/delete/", export.discard, name="export-discard"),
    path("quality/pay/", pay.statements, name="pay"),
    path("quality/pay/close/", pay.close, name="pay-close"),
    path("quality/pay/correct/", pay.add_correction, name="pay-correct"),
    path("quality/alerts/", alerts.page, name="alerts"),
]
