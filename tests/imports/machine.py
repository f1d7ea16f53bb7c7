"""Any sequence of import, cancel, remove, restore, read again and undo leaves just the rows of the files that
are present, with their ids and decisions. An app subclasses `Driver`, and calls `check(driver, seed)`.
"""

import io
import random
from abc import ABC, abstractmethod
from collections import Counter

from labelwright.imports import presence, services
from labelwright.imports.models import File, State
from labelwright.projects import history

WORDS = ["Accra", "Bergen", "Cusco", "Dakar", "Essen", "Fez", "Genoa", "Hanoi"]


class Driver(ABC):
    #: The `FileKind`.
    kind = None
    #: False if each file has rows of its own, as a named table has.
    files_share_rows = True

    def __init__(self, project, user, run_jobs):
        self.project, self.user, self.run_jobs = project, user, run_jobs

    @abstractmethod
    def write(self, words, chance):
        """The name, bytes and options of a file with a row for each word. `chance` may vary its columns."""

    @abstractmethod
    def rows(self):
        """For each row that is there: its id, its word, and its decision or None."""

    @abstractmethod
    def decide(self, row_id, chance):
        """Makes a decision on the row, and returns it as `rows` will. None if it made none."""

    def other_reading(self, file, chance):
        """Options that give the same rows another way."""
        return file.options | {"encoding": "" if file.options.get("encoding") else "utf-8"}

    def is_back(self, file):
        """True if a file in the bin cannot be restored, since its table has been added again."""
        return False

    def add(self, name, content, options):
        return services.add(self.project, self.user, self.kind, name, io.BytesIO(content), options)


def check(driver, seed, steps=25):
    machine = _Machine(driver, random.Random(seed))
    moves = [machine.add, machine.add, machine.send_again, machine.cancel, machine.remove, machine.restore]
    moves += [machine.read_again, machine.undo, machine.undo, machine.decide, machine.decide]
    for move in [machine.add, *machine.chance.choices(moves, k=steps)]:
        machine.log.append(move.__name__)
        move()
        driver.run_jobs()
        machine.compare()


class _Machine:
    """Keeps its own account of which files are present, and never asks the database for that."""

    def __init__(self, driver, chance):
        self.driver, self.chance, self.user, self.log = driver, chance, driver.user, []
        self.words, self.sent, self.present, self.binned = {}, {}, set(), set()
        self.word_of, self.decisions, self.ids_of = {}, {}, {}

    def add(self):
        words = self.chance.choices(WORDS, k=self.chance.randint(3, 7))
        self._send(words, self.driver.write(words, self.chance))

    def send_again(self):
        pk = self.chance.choice(sorted(self.sent))
        self._send(self.words[pk], self.sent[pk])

    def cancel(self):
        file = self.driver.add(*self.driver.write([*WORDS, *WORDS[:2]], self.chance))
        services.cancel(file, self.user)

    def remove(self):
        if file := self._pick(self.present):
            presence.remove(file, self.user)
            self._to_bin(file.pk)

    def restore(self):
        if file := self._pick(self.binned):
            try:
                presence.restore(file, self.user)
            except history.CannotUndo:
                assert self.driver.is_back(file), self.log
                return
            self._from_bin(file.pk)

    def read_again(self):
        if file := self._pick(self.present):
            again = services.read_again(file, self.user)
            services.set_options(again, self.driver.other_reading(file, self.chance))
            if services.accept(again, self.user) == again:
                self.words[again.pk] = self.words[file.pk]
                self.present = self.present - {file.pk} | {again.pk}

    def undo(self):
        entries = self.driver.project.history.filter(kind__startswith="imports.", undone_at=None)
        entries = [each for each in entries.order_by("pk") if each.payload["file"] in self.words]
        entry = self.chance.choice(entries[-4:])
        pk = entry.payload["file"]
        try:
            history.undo(entry, self.user)
        except history.CannotUndo:
            is_back = pk in self.binned and self.driver.is_back(File.objects.get(pk=pk))
            assert is_back or history.in_the_way(entry), self.log
            return
        if entry.kind == presence.READ_AGAIN.key:
            self.present = self.present - {pk} | {File.objects.get(pk=pk).replaces_id}
        elif entry.kind == presence.REMOVE.key:
            self._from_bin(pk)
        else:
            self._to_bin(pk)

    def decide(self):
        if ids := [row_id for row_id, _word, _decision in self.driver.rows()]:
            row_id = self.chance.choice(ids)
            if (decision := self.driver.decide(row_id, self.chance)) is not None:
                self.decisions[row_id] = decision

    def compare(self):
        rows, expected = list(self.driver.rows()), Counter()
        held = [Counter(self.words[pk]) for pk in self.present]
        for words in held:
            expected = expected | words if self.driver.files_share_rows else expected + words
        assert Counter(word for _id, word, _decision in rows) == expected, self.log
        assert len({row_id for row_id, _word, _decision in rows}) == len(rows), self.log
        for row_id, word, decision in rows:
            assert self.word_of.setdefault(row_id, word) == word, self.log
            assert decision == self.decisions.get(row_id), self.log
        if self.driver.files_share_rows:
            for word, count in expected.items():
                ids = {row_id for row_id, own, _decision in rows if own == word}
                assert self.ids_of.setdefault((word, count), ids) == ids, self.log
        project = self.driver.project
        in_bin = history.in_bin(project).filter(kind=presence.REMOVE.key)
        assert sorted(entry.payload["file"] for entry in in_bin) == sorted(self.binned), self.log
        files = project.files.filter(kind=self.driver.kind.key, state=State.PRESENT)
        assert {file.pk for file in files} == self.present, self.log

    def _send(self, words, sent):
        file = self.driver.add(*sent)
        self.words[file.pk], self.sent[file.pk] = words, sent
        self.present.add(file.pk)

    def _pick(self, ids):
        return File.objects.get(pk=self.chance.choice(sorted(ids))) if ids else None

    def _to_bin(self, pk):
        self.present.remove(pk)
        self.binned.add(pk)

    def _from_bin(self, pk):
        self.binned.remove(pk)
        self.present.add(pk)
