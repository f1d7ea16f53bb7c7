"""The tables on which linking is fitted and measured: the shared ones, and invented ones of any size."""

import csv
import json
import random
import string
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

SETS = ("abt-buy", "dblp-acm", "fodors-zagats")


@dataclass(frozen=True)
class Trial:
    name: str
    header: list[str]
    rows: list[list[str]]
    sources: list[str]
    #: The same number for the rows of one item.
    items: list[int]

    def some(self, share_of_rows: float = 1, items: int = 0) -> "Trial":
        """With fewer rows that have a partner, or with only some items that are alphabetical neighbours."""
        draw = random.Random(0)
        ordered = list(dict.fromkeys(item for _row, item in sorted(zip(self.rows, self.items, strict=True))))
        wanted = set(ordered[len(ordered) // 3 :][:items] if items else ordered)
        kept = [at for at, item in enumerate(self.items) if item in wanted and draw.random() < share_of_rows]
        lists = ([each[at] for at in kept] for each in (self.rows, self.sources, self.items))
        return Trial(self.name, self.header, *lists)

    def f1(self, groups: Sequence[int]) -> float:
        """Over the pairs of rows that share a group."""
        said, true, both = (
            sum(n * (n - 1) for n in Counter(each).values())
            for each in (groups, self.items, zip(groups, self.items, strict=True))
        )
        return 200 * both / max(said + true, 1)


def read_set(folder: Path) -> Trial:
    with (folder / "rows.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    first = {row: own[0] for own in json.loads((folder / "gold.json").read_text("utf-8")) for row in own}
    items = [first.get(row, row) for row in range(len(rows))]
    return Trial(folder.name, header[1:], [row[1:] for row in rows], [row[0] for row in rows], items)


class _Inventor(random.Random):
    def words(self, count: int) -> Callable[[], str]:
        """Draws from so many made-up words, of which a few are common and most are rare."""
        starts, vowels = ["", *"bcdfghklmnprstvw", "br", "ch", "st", "tr"], [*"aeiou", "ea", "on", "ar", "el"]
        words = [
            "".join(self.choice(starts) + self.choice(vowels) for _ in range(self.randint(2, 4))).title()
            for _ in range(count)
        ]
        odds = list(accumulate(1 / (rank + 10) for rank in range(count)))
        return lambda: self.choices(words, cum_weights=odds)[0]

    def mistyped(self, text: str, slips: float, gaps: float = 0) -> str:
        if self.random() < gaps:
            return ""
        if self.random() >= slips or len(text) < 2:
            return text
        at = self.randrange(len(text) - 1)
        other = self.choice(string.digits if text[at].isdigit() else string.ascii_lowercase)
        return (
            text[:at]
            + self.choice([other + text[at + 1], text[at + 1], text[at + 1] + text[at]])
            + text[at + 2 :]
        )

    def trial(self, name: str, header: str, size: int, items: Iterator[list[tuple[str, list[str]]]]) -> Trial:
        rows: list[tuple[list[str], str, int]] = []
        while len(rows) < size:
            item = len(rows)
            rows += [(cells, source, item) for source, cells in next(items)]
        rows = self.sample(rows[:size], size)
        return Trial(name, header.split(), *map(list, zip(*rows, strict=True)))


def people(size: int) -> Trial:
    """Three lists with slips of the keys, in which relatives share a name and an address."""
    draw = _Inventor(1)
    first, last, street, town = (draw.words(count) for count in (1500, 8000, 3000, 400))

    def items() -> Iterator[list[tuple[str, list[str]]]]:
        while True:
            home = [
                last(),
                f"{draw.randint(1, 200)} {street()} Road",
                town(),
                str(draw.randint(10000, 99999)),
            ]
            for _relative in range(draw.choice([1, 1, 2, 3])):
                born = f"{draw.randint(1940, 2005)}-{draw.randint(1, 12):02}-{draw.randint(1, 28):02}"
                cells, lists = [first(), *home, born], draw.sample("abc", draw.choice([1, 1, 2, 2, 3]))
                yield [(source, [draw.mistyped(cell, 0.12, 0.05) for cell in cells]) for source in lists]

    return draw.trial("people", "first_name last_name street town postcode born", size, items())


def members(size: int) -> Trial:
    """One list, in which a person stands up to seven times, with some fields wrong or missing."""
    draw = _Inventor(4)
    first, last, street, town = (draw.words(count) for count in (800, 2000, 2000, 600))

    def person() -> list[str]:
        numbers = (
            draw.randint(1, 99),
            draw.randint(2000, 7000),
            draw.randint(1930, 2005),
            draw.randrange(10**7),
        )
        return [first(), last(), f"{street()} Street", town(), *map(str, numbers)]

    def spoilt(cells: list[str]) -> list[str]:
        changed = (other if draw.random() < 0.06 else own for own, other in zip(cells, person(), strict=True))
        return [draw.mistyped(cell, 0.2, 0.06) for cell in changed]

    def items() -> Iterator[list[tuple[str, list[str]]]]:
        while cells := person():
            yield [("", spoilt(cells)) for _ in range(draw.choice([1, 1, 1, 2, 3, 4, 7]))]

    return draw.trial("members", "first_name last_name street town house postcode born phone", size, items())


def namesakes(size: int) -> Trial:
    """One list with only names and birthdays, where much agrees by chance. One person in ten stands twice."""
    draw = _Inventor(6)
    first, last = draw.words(150), draw.words(300)

    def items() -> Iterator[list[tuple[str, list[str]]]]:
        while cells := [
            first(),
            last(),
            *(str(draw.randint(*ends)) for ends in ((1930, 2005), (1, 12), (1, 28))),
        ]:
            yield [
                ("", [draw.mistyped(cell, 0.1) for cell in cells]) for _ in range(1 + (draw.random() < 0.1))
            ]

    return draw.trial("namesakes", "first_name last_name year month day", size, items())


def scans(size: int) -> Trial:
    """Two directories of firms, as a scanner misread them. Few firms are in both."""
    draw = _Inventor(5)
    word = draw.words(size * 2)

    def misread(cell: str) -> str:
        kept = " ".join(each if draw.random() < 0.7 else word() for each in cell.split())
        return "".join(letter if draw.random() < 0.85 else draw.choice("ilcoe1 ") for letter in kept)

    def items() -> Iterator[list[tuple[str, list[str]]]]:
        while cells := [" ".join(word() for _ in range(count)) for count in (2, 5, 4, 8)]:
            lists = draw.choice(["a", "b", "b", "b", "ab"])
            yield [(source, cells if source == "a" else [*map(misread, cells)]) for source in lists]

    return draw.trial("scans", "name address trade owners", size, items())


def parts(size: int, suppliers: int = 3) -> Trial:
    """Suppliers' lists of products that come in several sizes and colours, with no model number."""
    draw, sources = _Inventor(2), string.ascii_lowercase[:suppliers]
    brand, word = draw.words(max(size // 100, 5)), draw.words(max(size // 4, 60))
    colours = ["black", "white", "red", "blue", "steel", "brass"]

    def items() -> Iterator[list[tuple[str, list[str]]]]:
        while True:
            maker, name, price = brand(), [word() for _ in range(draw.randint(2, 3))], draw.uniform(2, 90)
            sizes = draw.sample([6, 8, 10, 12, 16, 20, 25, 40, 50, 75, 100, 250], draw.choice([1, 1, 2, 4]))
            for mm, colour in (
                (mm, c) for mm in sizes for c in draw.sample(colours, draw.choice([1, 1, 1, 2]))
            ):
                styles = [
                    f"{' '.join(name)} {mm} mm, {colour}",
                    f"{maker} {colour} {' '.join(name)} {mm}mm {draw.choice(['', 'new', 'trade pack'])}",
                    " ".join([name[-1], *(w[: draw.randint(4, 9)] for w in name[:-1]), f"{mm}MM", colour]),
                ]
                yield [
                    (
                        source,
                        [
                            f"{source}-{draw.randint(10000, 99999)}",
                            draw.mistyped(styles[sources.index(source) % 3], 0.1),
                            draw.mistyped(maker, 0.03, 0.2),
                            draw.mistyped(f"{price * mm / 900 * draw.uniform(0.995, 1.005):.3f}", 0, 0.2),
                            f"{price * (1 + mm / 80) * draw.uniform(0.85, 1.15):.2f}",
                        ],
                    )
                    for source in draw.sample(sources, draw.randint(1, suppliers))
                ]

    return draw.trial(f"parts of {suppliers}", "sku name brand weight price", size, items())


def citations(size: int) -> Trial:
    """One list, in which a work is cited up to 60 times, in many styles, beside its authors' other works."""
    draw = _Inventor(3)
    name, word = draw.words(size // 10), draw.words(size)

    def cited(
        authors: list[tuple[str, str]], title: str, venue: list[str], year: int, page: int
    ) -> list[str]:
        style = draw.choice(["{0} {1}", "{0[0]}. {1}", "{1}, {0[0]}."])
        names = draw.choice([", ", " and "]).join(style.format(*each) for each in authors)
        place = draw.choice(
            [" ".join(venue), "".join(w[0] for w in venue), "In Proc. " + " ".join(venue[:2])]
        )
        return [
            draw.mistyped(names, 0.1, 0.02),
            draw.mistyped(title if draw.random() < 0.9 else title.rpartition(" ")[0], 0.2, 0.02),
            draw.mistyped(place, 0.1, 0.2),
            draw.mistyped(str(year + (draw.random() < 0.08)), 0, 0.15),
            draw.mistyped(f"{draw.choice(['', 'pp. ', 'pages '])}{page}-{page + 9}", 0.1, 0.4),
        ]

    def items() -> Iterator[list[tuple[str, list[str]]]]:
        venues = [[word() for _ in range(4)] for _ in range(15)]
        while True:
            team, topic = [(name(), name()) for _ in range(4)], [word() for _ in range(14)]
            for _work in range(draw.randint(1, 8)):
                authors, title = team[: draw.randint(1, 3)], " ".join(draw.sample(topic, draw.randint(4, 8)))
                work = authors, title, draw.choice(venues), draw.randint(1988, 1998), draw.randint(1, 500)
                yield [("", cited(*work)) for _ in range(draw.choice([1, 1, 1, 2, 3, 5, 8, 15, 30, 60]))]

    return draw.trial("citations", "authors title venue year pages", size, items())
