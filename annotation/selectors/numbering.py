"""Gives each ad of a file its number: that of the same ad in the corpus, if there is one."""

from collections import defaultdict
from collections.abc import Sequence

from annotation.engine import same_ads
from annotation.engine.same_ads import KnownAd
from annotation.models import Ad, Corpus
from labelwright.files.ads import types
from labelwright.imports.models import File, Source, State


class AdNumbering:
    """A known ad is taken once, so that two equal lines of a file are two ads."""

    def __init__(self, corpus: Corpus, source: Source, file: File) -> None:
        self._corpus = corpus
        self._first_new = source.last_number + 1
        self._taken = bytearray(self._first_new)
        # Kept from chunk to chunk, since one text may stand in thousands of ads.
        self._repeated: dict[str, list[KnownAd]] = {}
        # A file in the bin counts, since it may come back. A reading that is replaced contradicts nothing.
        files = file.project.files.filter(state__in=[State.PRESENT, State.REMOVED])
        self._files = set(files.values_list("pk", flat=True)) - {file.replaces_id}

    def take(self, items: Sequence[types.Ad]) -> list[int]:
        """The numbers of the file's next ads, and 0 for each new one."""
        free, numbers = self._free({item.text for item in items} - self._repeated.keys()), []
        for item in items:
            known = self._repeated.get(item.text) or free.get(item.text, [])
            others = (ad for ad in known if not self._taken[ad.row_id])
            if found := same_ads.find((item.id, item.fields), others, self._files):
                known.remove(found)
                self._taken[found.row_id] = True
            numbers.append(found.number if found else 0)
        return numbers

    def _free(self, texts: set[str]) -> dict[str, list[KnownAd]]:
        """For each text, its ads that are not taken. Those that are there come before those in the bin."""
        free: dict[str, list[KnownAd]] = defaultdict(list)
        if self._first_new == 1:
            return free
        ads = Ad.objects.filter(corpus=self._corpus, digest__in=list(map(same_ads.digest_of, texts)))
        for number, first, text, extras in sorted(
            ads.values_list("number", "first_number", "text", "extras")
        ):
            if number < self._first_new and not self._taken[first or number]:
                free[text].append(KnownAd(number, extras, first or number))
        if repeated := {text: known for text, known in free.items() if len(known) > 1}:
            there = set(ads.filter(self._corpus.present()).values_list("number", flat=True))
            for known in repeated.values():
                known.sort(key=lambda ad: ad.number not in there)
            self._repeated |= repeated
        return free
