"""What some extracted rows show of each attribute, to tell when a later file's have drifted."""

from collections.abc import Sequence

from annotation.engine.rows.maker import Row, RowMaker
from labelwright.later_files.sketches import Sketch, sketch
from labelwright.values.types import as_text

ADS = 500


def sketch_rows(maker: RowMaker, rows: Sequence[Row]) -> list[Sketch]:
    """By the attributes' names."""
    names = {attribute: rules.name for attribute, rules in maker.rules.items()}
    fields = [
        {names[key]: as_text(cell.value) or cell.raw for key, cell in row.cells.items()} for row in rows
    ]
    return sketch(
        dict.fromkeys(names.values(), ()), fields, {rules.name: rules for rules in maker.rules.values()}
    )
