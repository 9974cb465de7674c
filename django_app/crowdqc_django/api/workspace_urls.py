from django.urls import path

from crowdqc_django.api import gold_import, insights, review, workspace

urlpatterns = [
    path("today/", workspace.TodayView.as_view()),
    path("label-twice/", workspace.LabelTwiceView.as_view()),
    path("standing/", workspace.StandingView.as_view()),
    path("annotators/<id:user_id>/record/", workspace.RecordView.as_view()),
    path("annotators/<id:user_id>/relabel/", workspace.RelabelView.as_view()),
    path("annotators/<id:user_id>/insights/", insights.PersonInsightsView.as_view()),
    path("attributes/", gold_import.AttributesView.as_view()),
    path("gold/import/", gold_import.GoldImportView.as_view()),
    path("queue/", review.QueueView.as_view()),
    path("tasks/<id:task_id>/votes/", review.VotesView.as_view()),
    path("audit/", review.AuditView.as_view()),
    path("audit/<id:task_id>/", review.VerdictView.as_view()),
    *(
        path(f"{name}/", insights.ReportView.as_view(), {"report": name})
        for name in insights.REPORTS
    ),
    path("thresholds/", insights.ThresholdsView.as_view()),
    path("thresholds/calibration/", insights.CalibrationView.as_view()),
]
