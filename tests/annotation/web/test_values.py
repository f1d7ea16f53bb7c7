"""The app's cells are those of the engine for values."""

from decimal import Decimal


def tagged(text, *spans):
    return {
        "text": text,
        "label": [[text.index(words), text.index(words) + len(words), label] for words, label in spans],
    }


def test_a_year_is_whole_and_a_caption_alone_is_flagged(site):
    cars = [
        tagged(f"Ford {year}, price {year + 1000}", (str(year), "year"), (str(year + 1000), "price"))
        for year in (2010, 2012)
    ]
    site.add([*cars, tagged("Opel, price on request", ("price", "price:meta"))])
    first, _, last = site.rows()
    assert (repr(first["year"]), first["price"], first["flags"]) == ("2010", Decimal(3010), None)
    assert (last["price"], last["flags"]) == (None, "price: “price” names it, but gives no value")
    assert "names it, but gives no value" in site.get("table", column="flags").text


def test_an_attribute_takes_rules_through_the_api(site, api):
    def add(**constraints):
        attribute = {"name": "weight", "type": "number", "constraints": constraints}
        return api("post", f"/projects/{site.project.pk}/annotation/attributes", json=attribute)

    assert "weight: The unit “stone age” is not known" in add(unit="stone age").json()["detail"]
    assert add(unit="kg", maximum="50").json()["constraints"]["unit"] == "kg"
    site.add([tagged("Lamp, 750 g", ("750", "weight")), tagged("Sofa, 80 kg", ("80", "weight"))])
    assert [(row["weight"], bool(row["flags"])) for row in site.rows()] == [
        (Decimal("0.75"), False),
        (None, True),
    ]


def test_a_borrowed_model_keeps_its_language(make_site):
    lender, site = make_site("Casas"), make_site("Novas")
    texts = [f"Casa com churrasq. no quintal, {rooms} quartos, não aceita troca" for rooms in range(2, 8)]
    lender.add([tagged(text, ("quintal", "yard:meta")) for text in texts])
    site.add([{"text": "Casa, churrasq. no quintal"}])
    site.post("borrow", project=lender.project.pk)
    site.run_jobs()
    assert [row["yard"] for row in site.rows()] == [True]
