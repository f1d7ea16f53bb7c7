from django.urls import include, path

from labelwright.projects.views import history, projects, team

_project = [
    path("", projects.front_page, name="front_page"),
    path("rename/", projects.rename, name="rename"),
    path("delete/", projects.delete, name="delete"),
    path("restore/", projects.restore, name="restore"),
    path("erase/", projects.erase, name="erase"),
    path("history/", history.index, name="history"),
    path("history/bin/", history.index, {"only_bin": True}, name="bin"),
    path("history/<int:entry_id>/undo/", history.undo, name="undo"),
    path("team/", team.index, name="team"),
    path("team/<int:user_id>/", team.set_role, name="set_role"),
    path("team/invitations/<int:invitation_id>/withdraw/", team.withdraw, name="withdraw"),
]

app_name = "projects"
urlpatterns = [
    path("", projects.home, name="home"),
    path("new/<slug:workflow_key>/", projects.create, name="create"),
    path("new/<slug:workflow_key>/sample/", projects.create_sample, name="create_sample"),
    path("projects/<int:project_id>/", include(_project)),
]
