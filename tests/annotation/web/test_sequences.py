"""Any sequence of imports, and of what two people do to one ad."""

import json
import random

import pytest

from annotation.selectors.examples import tagged_examples
from annotation.selectors.loading import Most
from annotation.selectors.schema import Schema
from annotation.services.files import ADS
from labelwright.projects import history
from tests.imports import machine


class AdDriver(machine.Driver):
    kind = ADS

    def __init__(self, site, user):
        super().__init__(site.project, user, site.run_jobs)
        self.site = site

    def write(self, words, chance):
        return "ads.jsonl", "".join(json.dumps({"text": word}) + "\n" for word in words).encode(), {}

    def rows(self):
        exported = map(json.loads, self.site.export(all="").splitlines()) if self.site.corpus.size else []
        return [
            (ad.pk, item["text"], item["label"][0][2] if ad.is_decided else None)
            for ad, item in zip(self.site.corpus.ads.order_by("number"), exported, strict=True)
        ]

    def decide(self, row_id, chance):
        ad, label = self.site.corpus.ads.get(pk=row_id), chance.choice(["town", "port", "name"])
        assert self.site.save(ad.number, (0, len(ad.text), label)).status_code == 200
        return label


@pytest.mark.parametrize("seed", range(3))
def test_the_ads_are_those_of_the_files_that_are_present(site, user, seed):
    machine.check(AdDriver(site, user), seed)


class OneAd:
    """The owner sees the tags that count; the colleague, an annotator, only their own."""

    NUMBER = 5

    def __init__(self, site, colleague, chance):
        self.site, self.colleague, self.chance = site, colleague, chance
        self.pk, self.text = site.ad(self.NUMBER).pk, site.ad(self.NUMBER).text
        self.names = dict(site.corpus.attributes.values_list("pk", "name"))
        self.before = {}

    def opened(self, client=None):
        if client:
            return self.site.fetch("ad", client, ad=self.pk).json()
        return self.site.get("tag", ad=self.pk, **{"from": "table"}).context["start"]["ad"]

    def save(self, state, change):
        """As the tagger's script does. Whoever saves finds the ad as they left it."""
        client = self.chance.choice([None, self.colleague])
        ad = self.opened(client)
        left = change(ad["spans"])
        body = {"state": state, "spans": left, "base": ad["revision"], "overrules": ad["overrules"]}
        if state in {"flagged", "skipped"}:
            body["spans"] = [span for span in left if "confidence" not in span]
            body["suggestions"] = [span for span in left if "confidence" in span]
        body["note"] = "Odd" if state == "flagged" else ""
        assert self.site.save(self.NUMBER, client=client, **body).status_code == 200
        if client is None or not ad["blind"]:
            assert self.tags(self.opened(client)["spans"]) == self.tags(left)

    def tag(self):
        start, end = self.chance.choice([(0, 7), (19, 23)])
        span = {"start": start, "end": end, "attribute": self.chance.choice(list(self.names)), "meta": False}
        self.save("tagged", lambda spans: [each for each in spans if each["start"] != start] + [span])

    def clear(self):
        self.save("empty", lambda spans: [])

    def flag(self):
        self.save("flagged", lambda spans: [span for span in spans if self.chance.random() < 0.7])

    def skip(self):
        self.save("skipped", lambda spans: spans)

    def send_back(self):
        if sides := self.site.get("review_ad", self.pk).context["sides"]:
            tagging, version = self.chance.choice(sides)["tagging"], self.site.version(self.NUMBER)
            self.site.post("send_back", self.pk, tagging.pk, note="Again?", version=version)

    def approve(self):
        if sides := [s for s in self.site.get("review_ad", self.pk).context["sides"] if s["can_be_used"]]:
            side = self.chance.choice(sides)
            self.site.post("use_tagging", self.pk, side["tagging"].pk, version=self.site.version(self.NUMBER))
            ad, shown = self.opened(), [piece.words for piece in side["pieces"] if piece.label]
            assert [self.text[span["start"] : span["end"]] for span in ad["spans"]] == shown
            assert ad["state"] == ("tagged" if shown else "empty")

    def extract(self):
        before = self.opened()
        self.site.post("extract")
        self.site.run_jobs()
        assert self.own(self.opened()) == self.own(before)

    def undo(self):
        if entry := self.site.project.history.filter(pk__in=self.before, undone_at=None).last():
            history.undo(entry, entry.user)
            assert self.own(self.opened()) == self.before[entry.pk]

    def run(self, move):
        before, newest = self.own(self.opened()), self.site.project.history.latest("pk").pk
        move()
        self.before |= {entry.pk: before for entry in self.site.project.history.filter(pk__gt=newest)}

    def tags(self, spans):
        return sorted([s["start"], s["end"], self.names[s["attribute"]] + ":meta" * s["meta"]] for s in spans)

    def own(self, ad):
        return ad["state"], self.tags(span for span in ad["spans"] if "confidence" not in span)

    def compare(self):
        ad, corpus = self.opened(), self.site.corpus
        is_decided = ad["state"] in {"tagged", "empty"}
        assert json.loads(self.site.export(all="").splitlines()[-1])["label"] == self.tags(ad["spans"])
        assert len(self.site.export().splitlines()) == corpus.count_decided() == 4 + is_decided
        assert len(tagged_examples(corpus, Schema(corpus), Most(10, 10_000))) == 4 + is_decided
        assert self.site.fetch("news").json()["done"] == 4 + is_decided
        row = next((row for row in self.site.rows() if row["text"] == self.text), {})
        in_tagger = {cell["name"]: cell["raw"] for cell in ad["row"]}
        assert {name: row[f"{name}_raw"] for name in ["price"] if row.get(f"{name}_raw")} == {
            name: raw for name, raw in in_tagger.items() if name == "price" and raw
        }
        cells = {name: self.site.get("cell", row=self.NUMBER, of=name) for name in self.names.values()}
        in_table = {name: answer.context["found"].cell.raw for name, answer in cells.items()}
        assert {name: raw for name, raw in in_table.items() if raw} == in_tagger


@pytest.mark.parametrize("seed", range(2))
def test_the_tagger_the_table_the_counts_and_the_export_agree(site, cars, colleague, seed):
    site.add(cars(5, tagged=4))
    ad = OneAd(site, colleague, random.Random(seed))
    moves = [
        ad.tag,
        ad.tag,
        ad.clear,
        ad.flag,
        ad.flag,
        ad.skip,
        ad.send_back,
        ad.approve,
        ad.extract,
        ad.undo,
    ]
    for move in ad.chance.choices(moves, k=30):
        print(move.__name__)
        ad.run(move)
        ad.compare()
