from django.contrib.admin import apps


class Config(apps.AdminConfig):
    default_site = "crowdqc_django.host.admin_site.Site"
