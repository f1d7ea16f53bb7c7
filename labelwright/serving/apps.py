from django.apps import AppConfig


class ServingConfig(AppConfig):
    name = "labelwright.serving"

    def ready(self) -> None:
        from labelwright.projects import erasing
        from labelwright.serving import scratch

        erasing.clearing_caches.connect(scratch.remove_abandoned)
