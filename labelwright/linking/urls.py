from django.urls import path

from labelwright.linking import views

app_name = "linking"
urlpatterns = [
    path("", views.review, name="review"),
    path("settings/", views.edit_settings, name="settings"),
    path("decide/", views.decide, name="decide"),
    path("undo/", views.undo, name="undo"),
    path("run/", views.run, name="run"),
    path("items/<int:row>/", views.item, name="item"),
]
