"""What History says of exports and of grants. None of it can be undone."""

from typing import Any

from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from labelwright.projects.kinds import Kind, register
from labelwright.relations.models import POSTGRES, Access, Export


def _exported(values: dict[str, Any]) -> str:
    if values["format"] == POSTGRES:
        where = f"{values['connection']}: {values['table']}"
    else:
        where = Export(format=values["format"]).format_title
    return _("Exported “%(name)s” (%(where)s)") % {"name": values["name"], "where": where}


def _granted(values: dict[str, Any]) -> str:
    titles = ", ".join(str(access.label) for access in Access if access in values["access"])
    words = {"name": values["connection"], "access": titles or _("No access")}
    return _("Set the access to the connection “%(name)s”: %(access)s") % words


_EXPORTS = gettext_lazy("Export")
EXPORT = register(Kind("relations.export", _EXPORTS, _exported))
REMOVE = register(Kind("relations.remove", _EXPORTS, gettext_lazy("Removed an export of “%(name)s”")))
GRANT = register(Kind("relations.grant", gettext_lazy("Connections"), _granted))
