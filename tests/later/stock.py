"""Three months of one supplier's stock, and a plain working of what a table must hold after them."""

from tests.later.people import as_csv

THINGS = [
    "kettle",
    "toaster",
    "lamp",
    "ladder",
    "hammer",
    "blanket",
    "mirror",
    "bucket",
    "candle",
    "spade",
    "basket",
    "pillow",
    "clock",
    "rake",
]
DEPOTS = ["Leeds", "York", "Hull"]
COLUMNS = ["sku", "product", "depot", "price"]


def item(number, **changes):
    product = f"{['Small', 'Large', 'Plain'][number % 3]} {THINGS[number % len(THINGS)]}"
    row = {
        "sku": f"K-{100 + number}",
        "product": product,
        "depot": DEPOTS[number % 3],
        "price": f"{7 + 3 * number}.25",
    }
    return row | changes


JANUARY = [item(number) for number in range(10)]
#: One row is gone, two have changed, and two are new.
FEBRUARY = [item(1, price="11.75"), item(2, depot="Leeds"), *map(item, range(3, 12))]
#: With another column. The row that was gone is back, and two others are gone.
MARCH = [
    row | {"colour": ["red", "blue"][place % 2]}
    for place, row in enumerate([item(0), item(1, price="12.75"), *map(item, range(4, 13))])
]
FILES = {
    "stock-jan.csv": (JANUARY, as_csv(JANUARY, COLUMNS)),
    "stock-feb.csv": (
        FEBRUARY,
        as_csv(FEBRUARY, ["price", "sku", "depot", "product"], {"depot": "warehouse"}),
    ),
    "stock-mar.csv": (MARCH, as_csv(MARCH, ["product", "colour", "sku", "price", "depot"])),
}


def worked_out(months, mode, key="sku"):
    """`months` are lists of rows, the oldest first."""
    if mode == "replace":
        return months[-1]
    if mode == "update":
        return list({row[key]: row for rows in months for row in rows}.values())
    table = []
    for rows in months:
        for row in rows:
            same = [old for old in table if old.items() <= row.items()]
            table = [old for old in table if old not in same] + [row]
    return table


def start(analyst, content=FILES["stock-jan.csv"][1], fields=COLUMNS):
    """With January in the project, named or mapped. `fields` are the names of the site's."""
    if analyst.project.workflow_key == "extraction":
        analyst.set_target(sku="text", product="text", depot="text", price="number", colour="text")
    analyst.add("stock-jan.csv", content)
    if analyst.project.workflow_key == "extraction":
        analyst.approve(dict(zip(fields, COLUMNS, strict=True)))
    else:
        analyst.name_columns(COLUMNS)
    return analyst
