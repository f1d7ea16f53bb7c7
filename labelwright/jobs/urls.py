from django.urls import path

from labelwright.jobs import views

app_name = "jobs"
urlpatterns = [
    path("<int:job_id>/", views.status, name="status"),
    path("<int:job_id>/cancel/", views.cancel, name="cancel"),
    path("<int:job_id>/retry/", views.retry, name="retry"),
]
