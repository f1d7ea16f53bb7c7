from django.apps import AppConfig
from django.contrib.humanize.templatetags.humanize import intcomma
from django.utils.translation import gettext, ngettext

from labelwright import translation


class WebConfig(AppConfig):
    name = "labelwright.web"

    def ready(self) -> None:
        translation.use(gettext, ngettext, intcomma)
