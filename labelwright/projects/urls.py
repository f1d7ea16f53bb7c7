from django.urls import path

from labelwright.projects import views

app_name = "projects"
urlpatterns = [
    path("", views.home, name="home"),
    path("new/<slug:workflow_key>/", views.create, name="create"),
    path("new/<slug:workflow_key>/sample/", views.create_sample, name="create_sample"),
    path("projects/<int:project_id>/", views.front_page, name="front_page"),
    path("projects/<int:project_id>/rename/", views.rename, name="rename"),
    path("projects/<int:project_id>/delete/", views.delete, name="delete"),
    path("projects/<int:project_id>/restore/", views.restore, name="restore"),
    path("projects/<int:project_id>/history/", views.show_history, name="history"),
    path("projects/<int:project_id>/history/<int:entry_id>/undo/", views.undo, name="undo"),
]
