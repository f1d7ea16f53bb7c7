"""Memory and time of mapping wide records: python benchmarks/mapping_size.py [CASE ...]

2,000 made-up records of 300 elements go onto 200 columns, and then a tenth of the elements, and a tenth of
the columns. It fails at 1 GB, or if ten times the size takes over twelve times the CPU time.
"""

import csv
import json
import random
import sys
import tempfile
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from mapping_review import run_jobs, scratch_site
from measure import LABELWRIGHT, Cost, run

RECORDS, ELEMENTS, COLUMNS = 2000, 300, 200
MOST_MEGABYTES, MOST_GROWTH = 1000, 12
_ROWS, _LABELLED = 100, 30


@dataclass(frozen=True)
class Case:
    has_keys: bool = True
    has_rows: bool = True
    #: The sites of the labelled records. The one that is mapped is "shop".
    labelled: tuple[str, ...] = ()
    model: str = "site"
    in_app: bool = False


CASES = {
    "names": Case(has_rows=False),
    "rows": Case(),
    "trained": Case(labelled=("a", "b", "c")),
    "approved": Case(labelled=("a", "b", "shop")),
    "no-keys": Case(has_keys=False, labelled=("a", "b", "c")),
    "mixed": Case(labelled=("a", "b", "c"), model="mixed"),
    "app-names": Case(has_rows=False, in_app=True),
    "app": Case(labelled=("a", "b", "c"), in_app=True),
    "app-no-keys": Case(has_keys=False, labelled=("a", "b", "c"), in_app=True),
}


class Fields:
    """Each field has a name and a kind of value. The target has the first ones."""

    def __init__(self) -> None:
        self._chance = chance = random.Random(0)
        self._words = [
            "".join(chance.choices("aeioubcdlmnprst", k=chance.randint(3, 9))) for _ in range(5000)
        ]
        self.names = [" ".join(chance.sample(self._words, 2)) for _ in range(1000)]

    def value(self, field: int) -> str:
        chance, kind = self._chance, field % 5
        if kind == 0:
            return " ".join(chance.choices(self._words, k=chance.randint(1, 4))).title()
        if kind == 1:
            return f"${chance.uniform(1, 10) * field:.2f}"
        if kind == 2:
            return f"{1900 + field % 100}-{chance.randint(1, 12):02}-{chance.randint(1, 28):02}"
        if kind == 3:
            return chance.choice(self._words[4 * field : 4 * field + 4])
        return f"{self._words[field][:3].upper()}-{chance.randrange(10**6):06}"

    def line(self, source: str, elements: int, has_keys: bool, columns: int | None = None) -> str:
        """Labelled, if it is given the number of columns."""
        listed: list[dict[str, str | None]] = [{"text": self.value(field)} for field in range(elements)]
        for field, element in enumerate(listed):
            if has_keys:
                element["key"] = self.names[field]
            if columns:
                element["label"] = self.names[field] if field < columns else None
        return json.dumps({"source": source, "elements": listed}) + "\n"


def write_inputs(folder: Path, case: Case, elements: int, columns: int) -> None:
    fields = Fields()
    with (folder / "target.csv").open("w", newline="") as out:
        rows = [[*map(fields.value, range(columns))] for _ in range(_ROWS * case.has_rows)]
        csv.writer(out).writerows([fields.names[:columns], *rows])
    with (folder / "train.jsonl").open("w") as out:
        out.writelines(
            fields.line(site, elements, case.has_keys, columns) for site in case.labelled * _LABELLED
        )
    with (folder / "records.jsonl").open("w") as out:
        out.writelines(fields.line("shop", elements, case.has_keys) for _ in range(RECORDS))


def map_in_app(folder: Path) -> None:
    """From the three files to the table, with the pages and the worker's jobs in one process."""
    from django.contrib.auth.models import User
    from django.test import Client
    from django.urls import reverse

    from extraction.selectors import sites
    from extraction.services import files, targets
    from labelwright.files.schemas import Column
    from labelwright.imports import services as imports
    from labelwright.projects.changes import create_project

    user = User.objects.create_user("benchmark")
    project = create_project(user, "Benchmark", "extraction")
    client = Client(headers={"Host": "127.0.0.1"})
    client.force_login(user)

    def ask(name: str, *ids: object, post: dict[str, object] | None = None) -> None:
        url = reverse(name, args=[project.pk, *ids])
        assert (client.post(url, post) if post else client.get(url)).status_code in (200, 302)
        run_jobs(project)

    header = (folder / "target.csv").read_text().partition("\n")[0]
    target = targets.create(project, user, "target", [*map(Column, header.split(","))])
    inputs = {"target.csv": files.ROWS, "train.jsonl": files.LABELLED, "records.jsonl": files.RECORDS}
    for name, kind in inputs.items():
        with (folder / name).open("rb") as stream:
            if len(list(islice(stream, 2))) == 2:
                stream.seek(0)
                imports.add(project, user, kind, name, stream)
        run_jobs(project)
    [status] = sites.of_sites(target)
    form: dict[str, object] = {f"field-{slot}": column or "" for slot, column in status.mapping().items()}
    ask("extraction:site", status.site.pk)
    ask("extraction:approve", status.site.pk, post={**form, "last_set": status.shown[-1].pk})
    ask("relations:table", "table")
    ask("relations:download", "table", "csv")


def measure(case: Case, elements: int, columns: int) -> Cost:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_inputs(folder, case, elements, columns)
        if case.in_app:
            return run([sys.executable, __file__, "--app", folder])
        train = ["--train", folder / "train.jsonl"] if case.labelled else []
        inputs = [folder / "records.jsonl", "--target", folder / "target.csv", *train]
        return run([*LABELWRIGHT, "map", *inputs, "--model", case.model])


def main() -> None:
    if sys.argv[1:2] == ["--app"]:
        with scratch_site():
            return map_in_app(Path(sys.argv[2]))
    missed = []
    for name in sys.argv[1:] or CASES:
        whole = measure(CASES[name], ELEMENTS, COLUMNS)
        print(f"{name}: {whole}", flush=True)
        if whole.peak_megabytes >= MOST_MEGABYTES:
            missed.append(f"{name}: not under 1 GB")
        for what, size in {
            "elements": (ELEMENTS // 10, COLUMNS),
            "columns": (ELEMENTS, COLUMNS // 10),
        }.items():
            growth = whole.cpu_seconds / measure(CASES[name], *size).cpu_seconds
            print(f"  ten times the {what}: {growth:.1f} times the time", flush=True)
            if growth > MOST_GROWTH:
                missed.append(f"{name}: not linear in the {what}")
    sys.exit("\n".join(missed) or None)


if __name__ == "__main__":
    main()
