from django.urls import path

from labelwright.relations import views

app_name = "relations"
urlpatterns = [
    path("", views.index, name="index"),
    path("<slug:key>/", views.browse, name="browse"),
    path("<slug:key>/download/<slug:file_format>/", views.download, name="download"),
]
