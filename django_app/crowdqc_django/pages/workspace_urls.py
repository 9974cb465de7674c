from django.urls import path

from crowdqc_django.pages import gold, insights, people, review, settings, today

urlpatterns = [
    path("quality/", today.today_page, name="today"),
    path("quality/setup/", today.setup_page, name="setup"),
    path("quality/people/", people.people_page, name="people"),
    path("quality/people/<id:user_id>/", people.person_page, name="person"),
    path("quality/review/", review.review_page, name="review"),
    path("quality/review/tasks/", review.tasks_page, name="tasks"),
    path("quality/review/tasks/<id:task_id>/", review.task_page, name="task"),
    path("quality/gold/", gold.gold_page, name="gold"),
    path("quality/gold/<id:task_id>/repair/", gold.repair_page, name="gold-repair"),
    path("quality/gold/import/", gold.upload_page, name="gold-import"),
    path("quality/gold/import/<id:file_id>/", gold.import_page, name="gold-file"),
    path("quality/insights/", insights.insights_page, name="insights"),
    path("quality/thresholds/", insights.thresholds_page, name="thresholds"),
    path("quality/history/", insights.history_page, name="history"),
    path("quality/settings/", settings.settings_page, name="settings"),
    path("standing/", people.standing_page, name="standing"),
]
