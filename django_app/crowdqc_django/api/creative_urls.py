from django.urls import path

from crowdqc_django.api import creative

urlpatterns = [
    path("creative/", creative.CreativeView.as_view()),
    path("creative/review/", creative.StartReviewView.as_view()),
    path("creative/exam/", creative.StartExamView.as_view()),
    path("creative/outputs/", creative.OutputsView.as_view()),
    path("creative/authors/", creative.AuthorsView.as_view()),
    path("creative/reviewers/", creative.ReviewersView.as_view()),
    path("creative/candidates/", creative.CandidatesView.as_view()),
    path("creative/maps/<id:task_id>/", creative.MapView.as_view()),
]
