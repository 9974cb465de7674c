from django.urls import path

from crowdqc_django.pages import creative, source_files

urlpatterns = [
    path("quality/creative/", creative.overview, name="creative"),
    path("quality/creative/review/", creative.start_review, name="creative-review"),
    path("quality/creative/exam/", creative.start_exam, name="creative-exam"),
    path("quality/creative/maps/<id:task_id>/", creative.similarity_map, name="creative-map"),
    path("source-files/<id:task_id>/<str:field>/<str:name>", source_files.serve),
]
