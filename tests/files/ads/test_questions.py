"""What a file shows is done, and what it leaves open is asked."""

import json

import pytest

from tests.files.ads.helpers import choices, jsonl, read, tagged_words, texts

ADS = [
    "Blue sofa with three seats, hardly used, 80 pounds",
    "Oak bed with slats and a mattress for 50",
    "Brass lamp, needs a new cable, yours for 5",
    "Desk with two drawers, some scratches, asking 30",
]
NUMBERED = list(enumerate(ADS, 1))
FACETS = [{"name": name, "count": 3} for name in ["red", "blue", "oak", "brass", "used", "new"]]
CLEAR = {
    "nested.jsonl": jsonl(
        *({"url": f"https://a.example/{n}", "item": {"name": "Sale", "info": a}} for n, a in NUMBERED)
    ),
    "named.jsonl": jsonl(*({"note": a[::-1], "item": {"description": a}} for a in ADS)),
    "disclaimer.jsonl": jsonl(*({"terms": "No refunds are given on goods. " * 2, "info": a} for a in ADS)),
    "lines of a scraper.jsonl": jsonl(*({"description": [a]} for a in ADS)),
    "two lists.json": json.dumps({"facets": FACETS, "results": [{"info": a} for a in ADS]}),
    "deep.json": json.dumps(
        {"message": "All is well", "data": {"hits": [{"_source": {"body": a}} for a in ADS]}}
    ),
    "pages.jsonl": jsonl(*({"page": n, "ads": [{"text": a} for a in ADS[n : n + 2]]} for n in (0, 2))),
    "strings.json": json.dumps({"ads": ADS}),
    "by id.json": json.dumps({f"a{n}": {"text": a} for n, a in NUMBERED}),
    "frame.json": json.dumps({"info": dict(NUMBERED), "price": {n: 5 for n, _ in NUMBERED}}),
    "columns.json": json.dumps({"id": [1, 2, 3, 4], "text": ADS}),
    "photos.jsonl": jsonl(*({"info": a, "photos": [{"alt": "The front"}]} for a in ADS)),
    "links.jsonl": jsonl(*({**{f"u{n}": "/a" for n in range(20)}, "info": a, "x": [{"a": 1}]} for a in ADS)),
    "header.csv": "Ref,Ad text\n" + "".join(f'r{n},"{a}"\n' for n, a in NUMBERED),
    "no header.csv": "".join(f'{n},2024-03-0{n} 09:30,"{a}"\n' for n, a in NUMBERED),
    "one column.csv": "Description\n" + "".join(f'"{a}"\n' for a in ADS),
    "one bare column.csv": "descrição\n" + "".join(f"{a}\n" for a in ADS),
    "heading.txt": "text\n" + "".join(f"{a}\n" for a in ADS),
    "double-spaced.txt": "\n\n".join(ADS),
}


@pytest.mark.parametrize("name", CLEAR)
def test_a_file_that_shows_where_its_ads_are_is_no_question(name):
    items, source = read(CLEAR[name], name)
    assert (texts(items), source.doubts) == (ADS, {})


def test_ads_without_spaces_outweigh_a_date():
    ads = ["房东直租丰台2室，月租6800元", "急租海淀近地铁1室", "通州南北通透3室随时看房"]
    items, source = read("".join(f"2024-03-0{n} 09:30 AM,{ad}\n" for n, ad in enumerate(ads, 1)), "a.csv")
    assert (texts(items), source.doubts) == (ads, {})


def test_a_nested_text_leaves_the_rest_of_its_object_as_a_field():
    content = jsonl({"id": 1, "item": {"name": "Sofa", "info": ADS[0]}})
    assert read(content)[0][0].fields == {"item": {"name": "Sofa"}}
    assert texts(read(content, column="item.name")[0]) == texts(read(content, column="name")[0]) == ["Sofa"]


@pytest.mark.parametrize(
    ("name", "content", "asked", "answer"),
    [
        ("a.jsonl", jsonl(*({"a": a.upper(), "b": a} for a in ADS)), {"column": ["a", "b"]}, "b"),
        ("a.csv", "".join(f'"{a.upper()}","{a}"\n' for a in ADS),
         {"column": ["column 1", "column 2"]}, "column 2"),
        ("a.json", json.dumps({"sold": [a.upper() for a in ADS], "open": [{"text": a} for a in ADS]}),
         {"sheet": ["sold", "open"]}, "open"),
        ("a.txt", "{}\n{}\n\n{}\n{}\n".format(*ADS), {"format": ["paragraphs", "lines"]}, "lines"),
        ("a.txt", "Furniture\n" + "\n".join(ADS), {"first_row": ["data", "header"]}, "header"),
    ],
)  # fmt: skip
def test_a_file_that_can_be_read_two_ways_is_a_question_that_its_option_settles(name, content, asked, answer):
    assert choices(read(content, name)[1]) == asked
    items, source = read(content, name, **dict.fromkeys(asked, answer))
    assert (texts(items), source.doubts) == (ADS, {})


def test_sentences_with_as_many_commas_each_may_be_lines_or_a_table():
    content = "\n".join(ad for ad in ADS if ad.count(",") == 2)
    assert choices(read(content, "a.csv")[1]) == {"format": ["lines", "table"]}


@pytest.mark.parametrize(
    "layout", ["For sale {n}\n{ad}", "{ad}\nLeeds\n0113 496 000{n}", "{ad}\nand we can deliver it"]
)
def test_lines_that_differ_by_their_place_in_a_paragraph_are_one_ad(layout):
    ads = [layout.format(n=n, ad=ad) for n, ad in NUMBERED]
    items, source = read("\n\n".join(ads), "a.txt")
    assert (texts(items), source.doubts) == (ads, {})


def test_a_stray_blank_line_is_no_question():
    items, source = read("\n".join([*ADS * 3, "", *ADS * 2]), "a.txt")
    assert (texts(items), source.doubts) == (ADS * 5, {})


TIE = {"text": "🚗🚗 1 2 3", "label": [[5, 6, "n"]]}


def test_offsets_that_fit_both_ways_are_a_question():
    _, source = read(jsonl(TIE))
    assert choices(source) == {"offsets": ["code-points", "utf-16"]}
    assert "line 1, a span is “2” in code points and “1” in UTF-16" in source.doubts["offsets"].message
    assert not read(jsonl(TIE), offsets="utf-16")[1].doubts


@pytest.mark.parametrize(("span", "word"), [([3, 7, "make"], "1"), ([2, 6, "make"], "2")])
def test_a_later_ad_settles_the_offsets(span, word):
    items, source = read(jsonl(TIE, {"text": "🚗 Ford", "label": [span]}))
    assert (tagged_words(items[0]), source.doubts) == ([(word, "n")], {})


def test_a_tie_is_a_question_if_only_a_far_later_ad_contradicts_its_reading():
    _, source = read(jsonl(TIE, *[{"text": "Sofa"}] * 600, {"text": "🚗 Ford", "label": [[3, 7, "make"]]}))
    assert "offsets" in source.doubts


def test_the_ads_of_a_document_too_large_to_be_one_item(monkeypatch):
    monkeypatch.setenv("LABELWRIGHT_MAX_LINE_CHARACTERS", "200")
    document = {"facets": FACETS, "results": [{"id": n, "text": ad} for n, ad in NUMBERED]}
    items, source = read(json.dumps(document, indent=1))
    assert ([(ad.id, ad.text) for ad in items], source.doubts) == (NUMBERED, {})
    assert "set aside: facets" in str(*source.problems)


def test_commas_of_which_only_some_have_a_space_may_be_no_separators():
    content = "Oak bed,double,50 pounds\nBlue sofa, as new, 80\nBrass lamp,small,5\n"
    assert choices(read(content, "a.csv")[1]) == {"format": ["lines", "table"]}


def test_a_header_alone_is_no_ad():
    items, source = read("id,description\n", "a.csv")
    assert (items, source.doubts) == ([], {})


def test_a_value_that_ends_like_a_columns_name_makes_no_header():
    ads = ["Blue van with a new clutch", "Red truck, one careful owner", "White van for spares only"]
    rows = zip(["Wide body", "Flat bed", "High roof"], ads, strict=True)
    assert texts(read("".join(f'{kind},"{ad}"\n' for kind, ad in rows), "a.csv")[0]) == ads
