"""Settings for the type checker alone, whose Django plugin cannot load Label Studio."""

from django.apps import AppConfig


class ModelsOnly(AppConfig):
    name = "crowdqc_django"
    label = "crowdqc"
    default_auto_field = "django.db.models.BigAutoField"


INSTALLED_APPS = ["django.contrib.auth", "django.contrib.contenttypes", f"{__name__}.ModelsOnly"]
