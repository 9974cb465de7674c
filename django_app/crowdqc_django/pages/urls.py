from crowdqc_django.pages import creative_urls, records_urls, workspace_urls

urlpatterns = [*workspace_urls.urlpatterns, *records_urls.urlpatterns, *creative_urls.urlpatterns]
