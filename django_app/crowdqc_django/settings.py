"""Label Studio's settings with crowdqc added. Point DJANGO_SETTINGS_MODULE here."""

from crowdqc_django.host.settings import *  # noqa: F403
