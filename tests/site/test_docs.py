"""Keeps the manual true."""

import os
import re
import shutil
import subprocess
from pathlib import Path

import click
import pytest

from labelwright.__main__ import commands as group
from labelwright.accounts import tokens

ROOT = Path(__file__).parents[2]
PAGES = {
    path: path.read_text("utf-8") for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
}
MANUAL = "\n".join(PAGES.values())
SOURCE = "\n".join(
    path.read_text("utf-8")
    for package in ("labelwright", "labeling", "annotation", "extraction")
    for path in (ROOT / package).rglob("*.py")
)


def blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", PAGES[ROOT / "docs" / page], re.DOTALL)


def test_each_setting_is_documented_and_each_documented_one_exists():
    read = set(re.findall(r'"(LABELWRIGHT_[A-Z_]+)"', SOURCE))
    documented = set(re.findall(r"LABELWRIGHT_[A-Z_]+", MANUAL))
    # A service's settings, and a connection's, are read under a prefix.
    prefixes = {name for name in read if name.endswith("_") or f"{name}_URL" in documented}
    assert read - prefixes - documented == set()
    assert {
        name for name in documented - read if not name.startswith(tuple(prefixes)) and name[-1] != "_"
    } == set()


def test_documented_commands_and_flags_exist():
    context = click.Context(group)
    commands = {name: group.get_command(context, name) for name in group.list_commands(context)}
    used = re.findall(r"(?:^|`|/|\S=\S+ )labelwright ([a-z][a-z-]+)([^`\n#|>]*)", MANUAL, re.MULTILINE)
    assert {name for name, _rest in used} == set(commands)
    for name, rest in used:
        flags = {flag for parameter in commands[name].params for flag in parameter.opts} | {"--help"}
        assert set(re.findall(r"--[a-z-]+", rest)) <= flags, name


def test_links_lead_somewhere_and_the_readme_lists_every_page():
    for path, text in PAGES.items():
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", text):
            assert (path.parent / target).exists(), f"{path.name}: {target}"
        assert path.name == "README.md" or f"docs/{path.name}" in PAGES[ROOT / "README.md"]


@pytest.mark.model
@pytest.mark.filterwarnings("ignore:.*“Stock” was left out")
def test_the_python_examples_run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for example in blocks("python.md", "python"):
        exec(example, {})
    printed = capsys.readouterr().out
    assert "year" in printed
    assert "'bedrooms': 4" in printed.replace("Decimal('4')", "4")
    assert "Decimal('7.25')" in printed


def test_the_curl_example_runs(live_server, worker, user, tmp_path):
    if not shutil.which("curl"):
        pytest.skip("curl is not on the PATH.")
    (tmp_path / "stock.csv").write_text("Sofa,2019\nLamp,2021\n")
    settings = {"TOKEN": tokens.issue(user, "docs"), "SITE": live_server.url, "no_proxy": "*"}
    (script,) = blocks("api.md", "sh")
    subprocess.run(["bash", "-ec", script], cwd=tmp_path, env=os.environ | settings, check=True, timeout=120)
    header, *rows = (tmp_path / "labelled.csv").read_text("utf-8-sig").splitlines()
    assert (header.split(",")[0], rows) == ("product", ["Sofa,2019", "Lamp,2021"])
