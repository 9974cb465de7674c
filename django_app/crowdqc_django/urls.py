from django.urls import include, path, register_converter
from django.urls.converters import IntConverter

from crowdqc_django import assets
from crowdqc_django.host.frame import no_tips


class IdConverter(IntConverter):
    regex = "[0-9]{1,9}"


register_converter(IdConverter, "id")

urlpatterns = [
    path(
        "api/crowdqc/projects/<id:project_id>/", include(("crowdqc_django.api.urls", "crowdqc-api"))
    ),
    path("projects/<id:project_id>/", include(("crowdqc_django.pages.urls", "crowdqc"))),
    path("crowdqc/assets/<path:name>", assets.serve_asset, name="crowdqc-asset"),
    path("", include("crowdqc_django.operations_urls")),
    path("heidi-tips/", no_tips),
    path("", include("core.urls")),
]
