import pytest

from labelwright.files.errors import UnreadableFile
from labelwright.files.records.pages import read_page

BOOKS = [
    ("Emma", "Jane Austen", "$8.99"),
    ("Bleak House", "Charles Dickens", "$12.50"),
    ("Kim", "Rudyard Kipling", "$6.00"),
    ("The Time Machine", "H. G. Wells", "$5.25"),
    ("Silas Marner", "George Eliot", "$7.10"),
    ("White Fang", "Jack London", "$4.75"),
]
MENU = "<ul>" + "".join(f"<li><a href='/{n}'>Department number {n}</a></li>" for n in range(40)) + "</ul>"
FACETS = "".join(f"<p><a href='/f{n}'>Shelf {'abcdefghijkl'[n]}</a> <i>({n})</i></p>" for n in range(12))


def each(template, books=BOOKS):
    return "".join(template.format(*book, n=n) for n, book in enumerate(books))


def texts(html, selector=""):
    return [tuple(element.text for element in record) for record in read_page(html, selector).records]


CARD = "<div class=card><h3>{}</h3><p>{}</p><b>{}</b></div>"
LAYOUTS = {
    "list": "<ol>" + each("<li><h3>{}</h3><p>{}</p><b>{}</b></li>") + "</ol>",
    "table": "<table><tr><th>A<th>B<th>C" + each("<tr><td>{}<td>{}<td>{}") + "<tr><td>Next page</table>",
    "two rows a record": "<table>" + each("<tr><td><b>{}</b><tr><td><i>{}</i><td>{}") + "</table>",
    "definitions": "<dl>" + each("<dt>{}</dt><dd>{}<br>{}</dd>") + "</dl>",
    "grid": "".join(f"<div class=row>{each(CARD, BOOKS[n : n + 2])}</div>" for n in (0, 2, 4)),
    "no wrapper": "<div><h1>Results</h1>" + each("<b>{}</b><br>{}<br><i>{}</i><hr>") + "<p>Bye</p></div>",
    "a table each": each("<table><tr><td><b>{}</b></td><td>{}</td><td>{}</td></tr></table><br>"),
    "adverts between": each(CARD, BOOKS[:3]) + "<div><em>Join our club!</em></div>" + each(CARD, BOOKS[3:]),
    "separators": "<ul>" + each("<li><b>{}</b> {} | {}</li>") + "</ul>",
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_list_is_found_among_menus(layout):
    assert texts(f"{MENU}<div>{FACETS}</div><main>{LAYOUTS[layout]}</main>") == BOOKS


@pytest.mark.parametrize("layout", ["list", "grid", "definitions"])
def test_the_selector_that_is_shown_gives_the_same_records(layout):
    html = MENU + LAYOUTS[layout]
    found = read_page(html)
    assert found.selector
    assert read_page(html, found.selector) == found


def test_a_selector_picks_another_list():
    assert texts(f"<div id=f>{FACETS}</div>{LAYOUTS['list']}", "#f p")[1][:2] == ("Shelf b", "(1)")


@pytest.mark.parametrize(
    ("html", "selector", "message"),
    [
        ("<h1>About us</h1><p>We sell books.</p><p>Since 1990.</p>", "", "No list of records"),
        (MENU, "", "No list of records"),
        ("", "", "No list of records"),
        (LAYOUTS["list"], "li[", "is not a CSS selector"),
        (LAYOUTS["list"], ".absent", "matches nothing"),
    ],
)
def test_clear_refusals(html, selector, message):
    with pytest.raises(UnreadableFile, match=message):
        read_page(html, selector)


def test_table_headings_and_microdata_name_the_fields():
    assert [element.key for element in read_page(LAYOUTS["table"]).records[0]] == ["A", "B", "C"]
    html = each("<div><h3 itemprop=name>{}</h3><p>{}</p><b itemprop=price>{}</b></div>")
    assert [element.key for element in read_page(html).records[0]] == ["name", "", "price"]


def test_scripts_and_styles_are_not_text_and_addresses_are_only_text():
    html = each(
        "<div><script>go({n})</script><style>b{{}}</style><a href='/cart'><img src='cart.png'></a>"
        "<h3><a href='/b/{n}'>{}</a></h3><p>{}</p><b>{}</b></div>"
    )
    assert texts(html)[2] == (*BOOKS[2], "/b/2")


def test_marked_words_and_split_prices_are_joined_and_a_lone_dash_is_kept():
    html = each("<div><a>The <b>big</b> {}</a><p>{}</p><sup>$</sup><b>{n}</b><sup>.99</sup></div>")
    assert texts(html.replace("Kim", "Kim - a novel"))[2] == ("The big Kim - a novel", BOOKS[2][1], "$2.99")


def test_very_deep_nesting_is_read():
    assert texts("<div>" * 400 + "deep" + "</div>" * 400 + LAYOUTS["list"]) == BOOKS


def test_a_full_stop_separates_fields_but_not_sentences():
    html = each("<div><h3>{0}</h3><p>by {1}. Paperback</p><i>Read {0} today. You will like it.</i></div>")
    assert texts(html)[3][1:] == (
        "by H. G. Wells",
        "Paperback",
        "Read The Time Machine today. You will like it.",
    )


def shop(prices, head=""):
    """A card for each book, with `prices` taking turns. They may use {whole}, {cents}, {price} and {old}."""
    cards = []
    for n, (title, author, price) in enumerate(BOOKS):
        whole, cents = price[1:].split(".")
        shown = prices[n % len(prices)].format(whole=whole, cents=cents, price=price, old=f"$2{n}.00")
        cards.append(f"<li class=product><h3>{title}</h3><p>{author}</p><div class=price>{shown}</div></li>")
    return f"<head>{head}</head>{MENU}<ul>{''.join(cards)}</ul>"


@pytest.mark.parametrize(
    "price",
    [
        "${whole}<sup>{cents}</sup>",
        "${whole}.<sup>{cents}</sup>",
        "<a href=#>${whole}<sup>{cents}</sup></a>",
        "<sup>$</sup><b>{whole}</b><sup><span>{cents}</span></sup>",
        "<span>${whole}</span><span class=price-cents>{cents}</span>",
        "<span class=a-offscreen>{price}</span><span aria-hidden=true><span>$</span>"
        "<span>{whole}<span>.</span></span><span>{cents}</span></span>",
        "<span hidden>000{whole}</span>{price}",
        "<span style='display: none'>{old}</span><b>{price}</b>",
        "${whole}<span style='visibility:hidden'>7</span>.{cents}",
        "<span class=sr-only>Price:</span> {price}",
        "<a href=#>{price}<span class=visually-hidden> each</span></a>",
        "<b class=d-none>{old}</b><b class='d-none d-md-block'>{price}</b>",
        "<b class=member>{old}</b><b class=wide>{price}</b>",
    ],
)
def test_a_price_is_read_as_it_shows(price):
    styles = "<style>@media (max-width: 9em) { .wide { display: none } } .a, .member { display:none }</style>"
    assert texts(shop([price], styles)) == BOOKS


@pytest.mark.parametrize(
    ("price", "read"),
    [
        ("R$ 1.25{whole}<sup>{cents}</sup>", "R$ 1.258,99"),
        ("$1,25{whole}<sup>{cents}</sup>", "$1,258.99"),
        ("{whole}<sup>{cents}</sup> €", "8,99€"),
        ("{whole}€<sup>{cents}</sup>", "8,99€"),
    ],
)
def test_raised_cents_get_the_decimal_mark_of_their_amount(price, read):
    assert texts(shop([price]))[0] == (*BOOKS[0][:2], read)


def test_a_footnote_is_no_cents():
    html = each("<div><h3>{0}</h3><p>{1}</p><i>196{n}<sup>12</sup></i><b>{2}<sup>13</sup></b></div>")
    assert texts(html)[0] == (*BOOKS[0][:2], "1960", "12", "$8.99", "13")


@pytest.mark.parametrize("plain", [[], ["<b>{price}</b>"], ["<b>{price}</b>"] * 2])
@pytest.mark.parametrize(
    "sale",
    [
        "<del><b>{old}</b></del> <ins><b>{price}</b></ins>",
        "<s>{old}</s> <b>{price}</b>",
        "<b>{price}</b> <strike>{old}</strike>",
        "<b style='text-decoration: line-through'>{old}</b><b>{price}</b>",
        "<span class=old-price>{old}</span><b>{price}</b>",
        "<del aria-hidden=true><b>{old}</b></del><span class=screen-reader-text>It was {old}.</span>"
        "<ins aria-hidden=true><b>{price}</b></ins><span class=screen-reader-text>It is {price}.</span>",
    ],
)
def test_a_price_that_is_struck_out_goes_last_as_the_list_price(sale, plain):
    records = read_page(shop([sale, *plain])).records
    assert [tuple(element.text for element in record[:3]) for record in records] == BOOKS
    assert len({record[2].path for record in records}) == 1
    assert [(element.text, element.key) for element in records[0][3:]] == [("$20.00", "list price")]


def test_words_for_screen_readers_stay_where_they_stand_for_a_picture():
    stars = "<i class=stars><span class=sr-only>{whole} stars</span></i>{price}"
    assert texts(shop([stars]))[0][2:] == ("8 stars", "$8.99")


def test_hidden_records_are_read_unless_they_are_copies_or_templates():
    hidden = CARD.replace("class=card", "class=card hidden")
    more = each(hidden, [*BOOKS[4:], BOOKS[0], ("{{title}}", "{{author}}", "${{price}}")])
    assert texts(each(CARD, BOOKS[:4]) + more) == BOOKS
    assert texts(f"<div style='display:none'>{LAYOUTS['list']}</div>") == BOOKS
