from django.urls import path

from crowdqc_django.operations import views

urlpatterns = [
    path("crowdqc/health/", views.health, name="crowdqc-health"),
    path("crowdqc/metrics/", views.metrics, name="crowdqc-metrics"),
]
