import csv
import io
import json
import zipfile

import pytest
from click.testing import CliRunner

from annotation.command import command
from labelwright.files.ads.reading import read_ads
from labelwright.files.errors import UnreadableFile


def download(site):
    return b"".join(site.get("training_set").streaming_content)


def members(content):
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def lines(content, name):
    return [json.loads(line) for line in members(content)[name].splitlines()]


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


@pytest.fixture
def team(site, cars, colleague):
    """Ads 1 to 10 came tagged, at random. Two people tagged ad 11, and ad 12 has one tag across ads."""
    site.add([item | {"random": "mine"} for item in cars(15, tagged=10)], random=True)
    site.corpus.picks.all().delete()  # The queue may have drawn ad 11 at random.
    for client in (None, colleague):
        site.save(11, (0, 4, "make"), client=client)
    site.across("Opel", "make", 12)
    site.edit("make", values="Lada", guideline="The brand.", key="q", colour="red")
    site.corpus.attributes.filter(name="price").update(constraints={"unit": "USD", "maximum": "5000"})
    return site


def test_it_holds_the_ads_their_people_a_fair_split_the_attributes_and_the_agreement(team):
    content = download(team)
    ads, train, test = (lines(content, f"{name}.jsonl") for name in ("ads", "train", "test"))
    assert [(ad["id"], ad["tagged_by"], ad["random"], len(ad["unchecked"])) for ad in ads[9:]] == [
        ("car-9", ["ads.jsonl"], True, 0),
        ("car-10", [team.owner.username, "colleague"], False, 0),
        ("car-11", [team.owner.username], False, 3),
    ]
    assert ([ad["random"] for ad in test], sorted(train + test, key=lambda ad: ad["number"])) == (
        [True] * 2,
        ads,
    )
    description = json.loads(members(content)["training-set.json"])
    assert (description["agreement"]["ads"], description["agreement"]["attributes"][0]["name"]) == (1, "make")
    assert ads[0]["random_"] == "mine"


def test_a_copy_of_a_test_ad_is_not_trained_on(site, cars):
    site.add(
        [item | {"id": f"{copy}{item['id']}"} for copy in "ab" for item in cars(10, tagged=10)], random=True
    )
    train, test = (
        {ad["text"] for ad in lines(download(site), f"{name}.jsonl")} for name in ("train", "test")
    )
    assert test
    assert not train & test


def test_a_new_project_takes_all_of_it(team, make_site):
    other, content = make_site("Other"), download(team)
    file = other.add(content, "set.zip")
    again = download(other)
    assert members(again)["schema.json"] == members(content)["schema.json"]
    assert lines(again, "ads.jsonl") == lines(content, "ads.jsonl")
    ours, theirs = (json.loads(members(each)["training-set.json"])["attributes"] for each in (again, content))
    assert ours == theirs
    assert (other.corpus.count_decided(), other.ad(12).state, other.tags(12)) == (
        11,
        "new",
        [("Opel", "make")],
    )
    other.add([{"text": other.ad(12).text}])
    other.on_files("remove", file.pk)
    assert other.tags(12) == []


def test_the_command_takes_its_tags_rules_and_lists_even_from_a_folder(team, tmp_path):
    (tmp_path / "set.zip").write_bytes(
        zipped({f"set/{name}": data for name, data in members(download(team)).items()})
    )
    (tmp_path / "ads.txt").write_text("Ford for sale, $9000, rusty\nFor sale, $900, a Lada\n")
    result = CliRunner().invoke(command, [str(tmp_path / "ads.txt"), "--train", str(tmp_path / "set.zip")])
    assert "is out of range" in result.stdout.splitlines()[1]
    assert "Lada" in list(csv.DictReader(result.stdout.splitlines()))[1]["make"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("training-set.json", '{"format": 2}', "A newer Labelwright"),
        ("training-set.json", "{", "training-set.json is damaged"),
        (
            "training-set.json",
            '{"format": 1, "attributes": [{"name": "make", "values": 3}]}',
            "attributes.0.values",
        ),
        ("training-set.json", '{"format": 1, "attributes": [{"name": "brand"}]}', "describes “brand”"),
        ("schema.json", "[]", "schema.json is damaged"),
        ("schema.json", None, "lacks its schema.json"),
        ("ads.jsonl", None, "ads.jsonl"),
    ],
)
def test_a_damaged_one_is_refused_with_the_cause(team, name, content, message):
    files = {key: data for key, data in (members(download(team)) | {name: content}).items() if data}
    with pytest.raises(UnreadableFile, match=message):
        read_ads(io.BytesIO(zipped(files)), "set.zip")
