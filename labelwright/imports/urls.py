from django.urls import path

from labelwright.imports import views

app_name = "imports"
urlpatterns = [
    path("upload/<slug:kind_key>/", views.upload, name="upload"),
    path("preview/", views.preview, name="preview"),
    path("accept/", views.accept, name="accept"),
    path("<int:file_id>/", views.show, name="file"),
    path("<int:file_id>/options/", views.set_options, name="set_options"),
    path("<int:file_id>/later/", views.set_later, name="set_later"),
    path("<int:file_id>/card/", views.card, name="card"),
    path("<int:file_id>/sheet/", views.add_sheet, name="add_sheet"),
    path("<int:file_id>/again/", views.read_again, name="read_again"),
    path("<int:file_id>/cancel/", views.cancel, name="cancel"),
    path("<int:file_id>/discard/", views.discard, name="discard"),
    path("<int:file_id>/remove/", views.remove, name="remove"),
    path("<int:file_id>/restore/", views.restore, name="restore"),
]
