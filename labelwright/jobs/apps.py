from django.apps import AppConfig

from labelwright.jobs import kinds


class JobsConfig(AppConfig):
    name = "labelwright.jobs"

    def ready(self) -> None:
        from labelwright.jobs import erasing
        from labelwright.projects.erasing import erased

        kinds.register(erasing.ERASE)
        erased.connect(erasing.start)
