from django.utils.translation import gettext_lazy as _

from labelwright.files.values import ColumnType

TYPE_TITLES = {
    ColumnType.TEXT: _("Text"),
    ColumnType.INTEGER: _("Whole number"),
    ColumnType.NUMBER: _("Number"),
    ColumnType.DATE: _("Date"),
    ColumnType.BOOLEAN: _("Yes or no"),
}
NUMERIC = {ColumnType.INTEGER, ColumnType.NUMBER}
