from django.apps import AppConfig


class ProjectsConfig(AppConfig):
    name = "labelwright.projects"

    def ready(self) -> None:
        from labelwright.projects import changes, team  # noqa: F401  They register their kinds of entry.
