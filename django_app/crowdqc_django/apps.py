from django.apps import AppConfig


class CrowdqcConfig(AppConfig):
    name = "crowdqc_django"
    label = "crowdqc"
    verbose_name = "crowdqc"
    default_auto_field = "django.db.models.BigAutoField"
