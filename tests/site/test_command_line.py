"""What every command does alike."""

import os
import signal
import stat
import subprocess
import sys
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path

import click
import pytest
from click.testing import CliRunner

from labelwright.__main__ import commands
from labelwright.errors import LabelwrightError
from tests.site.terminal import on_a_terminal
from tests.support.processes import COMMAND

PIPES = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
TAGGED = '{"text": "2 beds", "label": [[0, 1, "bedrooms"]]}\n'


@pytest.fixture(autouse=True)
def _files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("t.csv").write_text("Sofa,80\nLamp,15\n")


def run(*words, given=None):
    return CliRunner().invoke(commands, words, input=given, catch_exceptions=False)


def test_the_version():
    assert run("--version").stdout.endswith(f"version {version('labelwright')}\n")


@pytest.mark.parametrize("name", commands.list_commands(click.Context(commands)))
def test_help_has_an_example_and_explains_each_flag(name):
    command = commands.get_command(click.Context(commands), name)
    assert f"labelwright {name}" in run(name, "--help").stdout.partition("Example")[2]
    assert all(each.help or each.hidden for each in command.params if isinstance(each, click.Option))
    assert not command.get_short_help_str(60).endswith("...")


def test_a_mistyped_command_gets_a_suggestion():
    assert "Did you mean 'label'?" in run("lable").stderr


@pytest.mark.parametrize("words", [["--help"], ["preview", "t.csv"]])
def test_a_quick_command_loads_nothing_slow(words):
    arguments = [sys.executable, "-X", "importtime", "-m", "labelwright", *words]
    log = subprocess.run(arguments, capture_output=True, text=True, check=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert loaded & {"click", "django", "celery", "scipy", "nltk", "sqlglot", "huggingface_hub"} == {"click"}


@pytest.mark.parametrize(
    ("words", "start"),
    [(["out"], "Sofa,80"), (["out.JSONL"], '["Sofa"'), (["out.jsonl", "--format", "csv"], "Sofa,80")],
)
def test_the_name_of_the_output_tells_its_format(words, start):
    assert run("preview", "t.csv", "-o", *words).stdout == ""
    assert Path(words[0]).read_text().startswith(start)


def test_no_csv_is_written_under_the_name_of_a_workbook():
    assert run("preview", "t.csv", "-o", "out.xlsx").exit_code == 2
    assert not Path("out.xlsx").exists()


def test_a_replaced_output_stays_private():
    Path("out.csv").touch(0o600)
    run("preview", "t.csv", "--rows", "1", "-o", "out.csv")
    assert (Path("out.csv").read_text(), stat.S_IMODE(Path("out.csv").stat().st_mode)) == ("Sofa,80\n", 0o600)


def test_an_output_that_cannot_be_written_is_named():
    with pytest.raises(LabelwrightError, match=r"^gone/out\.csv cannot be written"):
        run("preview", "t.csv", "-o", "gone/out.csv")


def test_a_line_of_jsonl_is_one_line_for_any_reader():
    assert run("preview", "-", "--format", "jsonl", given="a\u2028b\n").stdout == '["a\\u2028b"]\n'


def test_saying_what_the_first_row_is_ends_the_warning():
    table = "name,price\nSofa,80\nLamp,15\n"
    assert "--first-row data" in run("preview", "-", given=table).stderr
    assert run("preview", "-", "--first-row", "data", given=table).stderr == ""


def test_an_endless_pipe_is_refused():
    environment = os.environ | {"LABELWRIGHT_MAX_FILE_MB": "1"}
    with subprocess.Popen([*COMMAND, "preview", "-"], env=environment, bufsize=0, **PIPES) as process:
        with suppress(BrokenPipeError):
            for _ in range(100):
                process.stdin.write(b"a,b\n" * 100_000)
        assert b"standard input: The file is larger than 1 MB" in process.stderr.read()


def test_a_closed_pipe_ends_it_quietly():
    Path("t.csv").write_text("Sofa,80\n" * 50_000)
    with subprocess.Popen([*COMMAND, "preview", "t.csv"], **PIPES) as process:
        assert process.stdout.readline() == b"Sofa,80\r\n"
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


def test_ctrl_c_ends_it_quietly_and_leaves_no_file():
    def hear_ctrl_c():  # A shell starts a background job, such as these tests, with it ignored.
        signal.signal(signal.SIGINT, signal.SIG_DFL)

    with subprocess.Popen(
        [*COMMAND, "preview", "-", "-o", "out"], preexec_fn=hear_ctrl_c, **PIPES
    ) as process:
        process.stdin.write(b"a,b\n" * 100_000)  # More than a pipe holds: it has begun to read.
        process.send_signal(signal.SIGINT)
        assert (process.communicate()[1], process.returncode) == (b"", -signal.SIGINT)
    assert [path.name for path in Path().iterdir()] == ["t.csv"]


def test_progress_shows_on_a_terminal_only_and_never_shares_a_line_with_the_result():
    Path("tagged.jsonl").write_text(TAGGED)
    words = ["tag", "t.csv", "--input-format", "lines", "--train", "tagged.jsonl", "--model", "hmm"]
    assert run(*words).stderr == ""
    shown = on_a_terminal(*words)
    assert "Tagging ads:   0%" in shown
    assert "\r\x1b[Kbedrooms," in shown
