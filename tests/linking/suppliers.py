"""Three invented suppliers' sheets, and the one catalogue that they make."""

import csv
import io
from decimal import Decimal

SQL = """CREATE TABLE catalogue (
  name text NOT NULL, brand text, weight_kg numeric, length_cm numeric, width_cm numeric, height_cm numeric,
  price numeric, in_stock boolean
)"""

COLUMNS = ["sku", "name", "brand", "price"]
# Name, brand, grams, size in cm, and the price at each supplier that has it.
ITEMS = [
    ("Claw hammer 16 oz", "Ironvale", 680, (33, 13, 4), "14.95", "13.80", "15.20"),
    ("Claw hammer 20 oz", "Ironvale", 820, (35, 14, 4), "17.50", "18.10", None),
    ("Rubber mallet", "Redhaft", 750, (32, 12, 7), "8.15", None, "7.90"),
    ("Spirit level 600 mm", "Plumbline", 550, (60, 6, 3), "21.00", "19.75", "22.40"),
    ("Spirit level 1200 mm", "Plumbline", 1100, (120, 6, 3), "34.00", None, "31.95"),
    ("Adjustable wrench", "Ironvale", 410, (25, 7, 2), "16.75", "16.75", "17.30"),
    ("Locking pliers", "Redhaft", 520, (24, 8, 3), None, "12.60", "11.99"),
    ("Wood chisel set", "Alderpike", 960, (30, 22, 5), "31.50", "33.00", None),
    ("Hacksaw", "Redhaft", 590, (41, 14, 3), "13.97", "12.45", "13.10"),
    ("Cordless drill CD180", "Voltwerk", 1650, (26, 23, 8), "89.00", "94.50", "86.90"),
    ("Cordless drill CD240", "Voltwerk", 1900, (27, 24, 9), "129.00", "119.00", None),
    ("Tape measure", "Plumbline", 230, (8, 8, 5), "6.40", None, None),
    ("Utility knife", "Ironvale", 160, (16, 4, 2), None, "6.97", None),
    ("Bar clamp", "Alderpike", 1720, (61, 18, 5), None, None, "29.99"),
]


def _csv(header, rows):
    out = io.StringIO()
    csv.writer(out).writerows([header, *rows])
    return out.getvalue()


def sheets(items=ITEMS):
    """By file name. Weights are in g, kg and lb, and two of the sheets have the size in one column."""
    north = [
        [name, brand, grams, *size, prices[0], "yes", f"A-{grams % 17}"]
        for name, brand, grams, size, *prices in items
        if prices[0]
    ]
    east = [
        [brand.upper(), name.upper(), prices[1], grams / 1000, "{} x {} x {} cm".format(*size), "Y"]
        for name, brand, grams, size, *prices in items
        if prices[1]
    ]
    west = [
        [
            f"{brand} {name}",
            f"${prices[2]}",
            f"{grams / 453.59237:.3f}",
            brand,
            "{}x{}x{} mm".format(*(10 * each for each in size)),
        ]
        for name, brand, grams, size, *prices in items
        if prices[2]
    ]
    return {
        "north.csv": _csv(
            ["Product", "Made by", "Wt (g)", "L (cm)", "W (cm)", "H (cm)", "Your cost", "Available", "Bin"],
            north,
        ),
        "east.csv": _csv(["MFR", "DESCR", "U/P", "WGT (kg)", "DIMS", "AVAIL"], east),
        "west.csv": _csv(["Item title", "Sale price", "Weight (lb)", "Manufacturer", "Size"], west),
    }


def offers(items=ITEMS):
    """For each item: its prices at east, north and west, and the lowest."""
    prices = (
        [price and Decimal(price) for price in (east, north, west)] for *_rest, north, east, west in items
    )
    return [(*own, min(filter(None, own))) for own in prices]


def sheet(place, items=ITEMS, sign=""):
    """Of one supplier, under COLUMNS."""
    rows = [
        {"sku": f"{'NEW'[place]}{1000 + 7 * at}", "name": name, "brand": brand, "price": sign + prices[place]}
        for at, (name, brand, _grams, _size, *prices) in enumerate(items)
        if prices[place]
    ]
    return _csv(COLUMNS, [row.values() for row in rows]).encode()
