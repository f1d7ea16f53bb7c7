from django.apps import AppConfig


class ProjectsConfig(AppConfig):
    name = "labelwright.projects"

    def ready(self) -> None:
        from labelwright.projects import changes, history, team

        history.register_undo("projects.rename", changes.undo_rename)
        history.register_undo("projects.role", team.undo_role)
