"""The wheel, installed as a stranger would: away from the checkout, with no package that only tests need."""

import ast
import re
import subprocess
import sys
import sysconfig
import venv
from importlib.metadata import PathDistribution, distribution
from pathlib import Path

import pytest
from django.urls import reverse
from hatchling.builders.wheel import WheelBuilder
from packaging.requirements import Requirement

from tests.support import processes

ROOT = Path(__file__).parents[2]
PACKAGES = ["labelwright", "labeling", "annotation", "extraction"]
FOLDERS = {name: name for name in PACKAGES} | {
    name: f"labelwright/{name}" for name in ("templates", "static")
}


def required_by(package, extras=()):
    """The installed distributions that pip would bring along."""
    for requirement in map(Requirement, package.requires or ()):
        if not requirement.marker or any(requirement.marker.evaluate({"extra": e}) for e in ("", *extras)):
            yield distribution(requirement.name)
            yield from required_by(distribution(requirement.name), requirement.extras)


@pytest.fixture(scope="module")
def environment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("stranger")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    venv.create(folder, symlinks=True)
    install = ["install", "--quiet", "--no-deps", "--no-index", "--no-compile", wheel]
    subprocess.run([sys.executable, "-m", "pip", "--python", folder / "bin/python", *install], check=True)
    return folder


@pytest.fixture(scope="module")
def installed(environment):
    """Its site-packages. The dependencies are links to ours, since installing them takes a minute."""
    folder = Path(sysconfig.get_path("purelib", vars={"base": environment}))
    for package in {
        each.name: each for each in required_by(PathDistribution(*folder.glob("*-info")))
    }.values():
        for name in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
            if not (folder / name).exists():
                (folder / name).symlink_to(package.locate_file(name))
    return folder


@pytest.fixture
def labelwright(environment, installed, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("PYTHONPATH", raising=False)
    return environment / "bin/labelwright"


def files_in(folder):
    found = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path for path in found if not any(part.startswith((".", "__pycache__")) for part in path.parts)}


def imported_by(node):
    """Inside functions too, but not what only a type checker sees."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield node.module
    elif not (isinstance(node, ast.If) and ast.unparse(node.test) == "TYPE_CHECKING"):
        for child in ast.iter_child_nodes(node):
            yield from imported_by(child)


def test_no_file_is_left_out(installed):
    for source, place in FOLDERS.items():
        assert files_in(ROOT / source) - files_in(installed / place) == set(), source


def test_every_import_is_of_a_dependency(installed):
    sources = [path for name in PACKAGES for path in (installed / name).rglob("*.py")]
    imports = {
        name.partition(".")[0] for path in sources for name in imported_by(ast.parse(path.read_bytes()))
    }
    available = {path.name.partition(".")[0] for path in installed.iterdir()}
    assert "xlrd" in imports
    assert "pytest" not in available
    assert imports - available - sys.stdlib_module_names == set()


def test_it_serves_styled_pages_and_runs_the_three_samples(labelwright, serve, monkeypatch):
    monkeypatch.setattr(processes, "COMMAND", [labelwright])
    visitor = serve().sign_in().use_api()
    samples = [visitor.submit(reverse("projects:create_sample", args=[name])).url for name in PACKAGES[1:]]
    for project, address in zip(visitor.api("get", "")["items"], samples, strict=True):
        assert {job["state"] for job in visitor.wait_for_jobs(project["id"])} == {"done"}
        page = visitor.get(address, headers={"Accept-Language": "pt-BR"}).raise_for_status().text
        assert "Histórico" in page
        assets = set(re.findall(r'(?:href|src)="(/static/[^"#]+)', page))
        assert any(asset.endswith(".css") for asset in assets)
        assert {visitor.get(asset).status_code for asset in assets} == {200}
