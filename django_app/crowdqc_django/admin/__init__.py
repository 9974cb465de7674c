"""crowdqc in the Django admin. Every write goes through the same services as the pages."""

from crowdqc_django.admin import gold, history, people, projects, tasks

__all__ = ["gold", "history", "people", "projects", "tasks"]
