"""Three months of one site's ads, each with what must be extracted from it, and some tagged ones."""

from tests.later.people import as_csv, as_jsonl
from tests.later.stock import DEPOTS

KINDS = ["flat", "house", "cottage", "studio loft"]


def ad(number, rent=None, **changes):
    bedrooms, rent = str(1 + number % 4), str(rent or 500 + 35 * number)
    text = f"Bright {KINDS[number % 4]} with {bedrooms} bedrooms, rent {rent} a month."
    return {
        "id": f"A{number}",
        "text": text,
        "town": DEPOTS[number % 3],
        "bedrooms": bedrooms,
        "rent": rent,
    } | changes


def tagged(number):
    own = ad(number)
    count, rent = own["text"].index("with ") + 5, own["text"].index("rent ") + 5
    return {
        "text": own["text"],
        "label": [[count, count + 1, "bedrooms"], [rent, rent + len(own["rent"]), "rent"]],
    }


JANUARY = [ad(number) for number in range(10)]
FEBRUARY = [ad(1, rent=610), ad(2, town="Leeds"), *map(ad, range(3, 12))]
MARCH = [
    row | {"seller": ["agent", "owner"][place % 2]}
    for place, row in enumerate([ad(0), ad(1, rent=625), *map(ad, range(4, 13))])
]
FILES = {
    "ads-jan.csv": (JANUARY, as_csv(JANUARY, ["id", "text", "town"])),
    "ads-feb.csv": (FEBRUARY, as_csv(FEBRUARY, ["town", "text", "id"], {"town": "city"})),
    "ads-mar.csv": (MARCH, as_csv(MARCH, ["text", "seller", "id", "town"])),
}


def start(analyst):
    analyst.add("tagged.jsonl", as_jsonl(map(tagged, range(13, 45))))
    analyst.add("ads-jan.csv", FILES["ads-jan.csv"][1])
    analyst.api("post", "/annotation/extract")
    analyst.run_jobs()
    return analyst


def without_tagged(rows):
    return [row for row in rows if row["id"]]
