"""What "Why?" calls the sources of a name's points."""

from django.utils.translation import gettext_lazy as _

SOURCE_TITLES = {
    ("model_rarity", "class_rarity", "model_lead", "contrast_lead"): _(
        "The model says it of this column more than of others"
    ),
    ("like_guesses", "like_values"): _("It means what the model guessed, or what the values do"),
    ("kind", "other_kind"): _("It takes this kind of value"),
    ("sizes", "decimals", "examples", "like_examples", "is_value", "identifier", "variety"): _(
        "Its usual values are like these"
    ),
    ("usual", "short", "specific"): _("It is a usual name, short, and not one that suits any table"),
    ("title", "subject", "export_subject"): _("Tables on this subject have it"),
    ("place", "own_id", "neighbours", "first_words"): _("It suits this place in the table"),
    ("dependencies",): _("It suits how the columns depend on each other"),
    ("taken",): _("Another column has it, or suits it better"),
    ("given", "listed", "preference"): _("It is one of your names, with its preference"),
    ("known",): _("Such a column has had it before"),
}
DEPENDENCIES = {
    "later": _("Column %(second)s is later than column %(first)s."),
    "decades": _("Column %(second)s is decades later than column %(first)s."),
    "product": _("Columns %(first)s × %(second)s give column %(third)s."),
    "sum": _("Columns %(first)s + %(second)s give column %(third)s."),
    "balance": _("Column %(third)s is a running total of columns %(first)s − %(second)s."),
    "running total": _("Column %(third)s is a running total of column %(first)s."),
    "either": _("A row has only one of columns %(first)s and %(second)s."),
}
