from django.apps import AppConfig


class CrowdqcConfig(AppConfig):
    name = "crowdqc_django"
    label = "crowdqc"
    verbose_name = "crowdqc"
    default_auto_field = "django.db.models.BigAutoField"

    def ready(self) -> None:
        from crowdqc_django.host import data_manager

        data_manager.install()
