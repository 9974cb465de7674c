from django.urls import path

from crowdqc_django.api import (
    annotators,
    creative_urls,
    gold,
    labels,
    project,
    records_urls,
    workspace_urls,
)
from crowdqc_django.services import people

urlpatterns = [
    path("", project.ProjectView.as_view(), name="project"),
    path("history/", project.HistoryView.as_view()),
    path("map-class/", project.MapClassView.as_view()),
    path("gold/", gold.GoldView.as_view()),
    path("gold/adopt/", gold.AdoptView.as_view()),
    path("gold/suggestions/", gold.SuggestionsView.as_view()),
    path("gold/<id:task_id>/repair/", gold.RepairView.as_view()),
    path("gold/<id:task_id>/undo/", gold.UndoView.as_view()),
    path("annotators/", annotators.AnnotatorsView.as_view()),
    path("annotators/<id:user_id>/", annotators.AnnotatorView.as_view()),
    *(
        path(
            f"annotators/<id:user_id>/{action}/",
            annotators.AnnotatorActionView.as_view(),
            {"action": action},
        )
        for action in people.ACTIONS
    ),
    path("pause-replay/", annotators.ReplayView.as_view()),
    path("appeal/", annotators.AppealView.as_view(), name="appeal"),
    path("labels/", labels.LabelsView.as_view()),
    path("tasks/", labels.TasksView.as_view()),
    path("tasks/<id:task_id>/", labels.TaskActionView.as_view()),
    *workspace_urls.urlpatterns,
    *records_urls.urlpatterns,
    *creative_urls.urlpatterns,
]
