import ast
import gettext
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest
from django.conf import settings
from django.core.management import call_command
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import translation

from labelwright.files.limits import CELL_LENGTH
from labelwright.jobs import running

ROOT = Path(__file__).parents[2]
LOCALES = [translation.to_locale(code) for code, _name in settings.LANGUAGES if code != "en"]
PORTUGUESE = {"Accept-Language": "pt-BR,pt;q=0.9"}
PLACEHOLDER = re.compile(r"%(?:\(\w+\))?[.\d]*[a-z%]|\{\w+\}|</?\w+>|\b[A-Z]+_[A-Z_]+")

each_locale = pytest.mark.parametrize("locale", LOCALES)


@dataclass
class Entry:
    key: str
    plural: str | None
    forms: list[str]
    fuzzy: bool


def catalogue(locale, root=ROOT):
    return root / "labelwright" / "locale" / locale / "LC_MESSAGES" / "django.po"


def entries(path):
    """All but the header. A key is as in a .mo file: any context, U+0004, and the English text."""
    for block in path.read_text(encoding="utf-8").split("\n\n")[1:]:
        fields = re.findall(r'^(msg\S+) ((?:".*"\n?)+)', block, re.MULTILINE)
        texts = {name: ast.literal_eval(f"({quoted})") for name, quoted in fields}
        yield Entry(
            key="\x04".join(texts[name] for name in ("msgctxt", "msgid") if name in texts),
            plural=texts.get("msgid_plural"),
            forms=[text for name, text in texts.items() if name.startswith("msgstr")],
            fuzzy=bool(re.search(r"^#,.*fuzzy", block, re.MULTILINE)),
        )


def placeholders(text):
    return sorted(PLACEHOLDER.findall(text))


@each_locale
def test_every_entry_is_translated(locale):
    assert [entry.key for entry in entries(catalogue(locale)) if entry.fuzzy or not all(entry.forms)] == []


@each_locale
def test_every_form_keeps_the_placeholders_markup_and_settings(locale):
    differing = [
        form
        for entry in entries(catalogue(locale))
        for form in entry.forms
        if placeholders(form) != placeholders(entry.plural or entry.key)
    ]
    assert differing == []


@each_locale
def test_the_compiled_catalogue_matches_its_source(locale):
    with catalogue(locale).with_suffix(".mo").open("rb") as file:
        compiled = gettext.GNUTranslations(file)._catalog
    del compiled[""]
    assert compiled == {
        (entry.key, number) if entry.plural else entry.key: form
        for entry in entries(catalogue(locale))
        for number, form in enumerate(entry.forms)
    }


@pytest.mark.skipif(not shutil.which("xgettext"), reason="GNU gettext is not installed.")
@each_locale
def test_the_catalogue_holds_every_marked_text(locale, tmp_path, monkeypatch, settings):
    for folder in ("labelwright", "labeling", "annotation", "extraction", "templates"):
        shutil.copytree(
            ROOT / folder, tmp_path / folder, ignore=shutil.ignore_patterns("__pycache__", "locale")
        )
    settings.LOCALE_PATHS = [tmp_path / "labelwright" / "locale"]
    monkeypatch.chdir(tmp_path)
    call_command("makemessages", locale=[locale], verbosity=0)

    marked = {(entry.key, entry.plural) for entry in entries(catalogue(locale, tmp_path))}
    held = {(entry.key, entry.plural) for entry in entries(catalogue(locale))}
    assert marked == held, "Bring the catalogue up to date, as docs/translating.md says."


@pytest.fixture
def in_english():
    """A request leaves its language active in the thread, where the next test would find it."""
    with translation.override("en"):
        yield


def test_a_page_is_in_the_language_of_the_browser(client, in_english):
    page = client.get(reverse("projects:home"), headers=PORTUGUESE).text
    assert '<html lang="pt-br">' in page
    assert "Marcar anúncios" in page
    assert "Tag ads" not in page


@pytest.mark.parametrize(
    ("current", "offered"), [("en", ("pt-br", "Português Brasileiro")), ("pt-br", ("en", "English"))]
)
def test_the_other_language_is_offered_in_its_own_words(current, offered, rf):
    with translation.override(current):
        form = render_to_string("components/language.html", request=rf.get("/"))
    assert re.findall(r'<button[^>]* value="(.+?)"[^>]*>(.+?)</button>', form) == [offered]


def test_a_chosen_language_outranks_the_browser_and_returns_to_the_page(client, in_english):
    page = f"http://testserver{reverse('accounts:tokens')}?page=1"
    response = client.post(reverse("set_language"), {"language": "en"}, headers={"Referer": page})
    assert response.url == page
    assert "Make a token" in client.get(page, headers=PORTUGUESE).text


def test_a_job_fails_in_the_language_it_was_started_in(client, run_jobs, monkeypatch, in_english):
    client.post(reverse("projects:create_sample", args=["labeling"]), headers=PORTUGUESE)
    # An error worded by code that imports no Django.
    monkeypatch.setattr(
        running, "import_string", lambda path: lambda attempt: CELL_LENGTH.check(10**12, "A1")
    )
    with translation.override("en"):
        job = run_jobs(may_fail=True)[0]
    assert job.error.startswith("A1 tem mais de ")
