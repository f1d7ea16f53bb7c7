from django.urls import path

from labelwright.relations import views

app_name = "relations"
urlpatterns = [
    path("", views.index, name="index"),
    path("exports/", views.list_exports, name="exports"),
    path("exports/<int:export_id>/file/", views.export_file, name="file"),
    path("exports/<int:export_id>/remove/", views.remove_export, name="remove"),
    path("all.zip", views.download_all, name="download_all"),
    path("<slug:key>/", views.browse, name="browse"),
    path("<slug:key>/export/", views.start, name="start"),
    path("<slug:key>/download/", views.download_chosen, name="download_chosen"),
    path("<slug:key>/download/<slug:file_format>/", views.download, name="download"),
]
