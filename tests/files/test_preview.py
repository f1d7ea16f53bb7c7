import json
import subprocess
import sys

from click.testing import CliRunner

from labelwright.cli.preview_command import command


def preview(tmp_path, content, *flags):
    path = tmp_path / "table"
    path.write_bytes(content)
    arguments = [sys.executable, "-m", "labelwright", "preview", path, *flags]
    return subprocess.run(arguments, capture_output=True, encoding="utf-8", check=False)


def test_rows_go_to_standard_output_and_warnings_to_standard_error(tmp_path):
    result = preview(tmp_path, b"Cars\n\nmake;price\nCitro\xebn;1,5\nFiat;2\n", "--format", "jsonl")
    assert result.returncode == 0
    assert list(map(json.loads, result.stdout.splitlines())) == [
        ["make", "price"],
        ["Citroën", "1,5"],
        ["Fiat", "2"],
    ]
    for told in ["--first-row data", "line 1: Set aside as a title", "4 rows read, 2 kept, 2 set aside"]:
        assert told in result.stderr


def test_a_bad_row_keeps_its_place_and_exits_with_1(tmp_path):
    result = preview(tmp_path, b'["a"]\n["b\n["c"]\n', "--format", "jsonl")
    first, bad, last = map(json.loads, result.stdout.splitlines())
    assert (result.returncode, first, list(bad), last) == (1, ["a"], ["error"], ["c"])
    assert "line 2" in result.stderr


def test_an_unreadable_file_exits_with_2_and_one_line(tmp_path):
    result = preview(tmp_path, b"%PDF-1.7")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert "table: The file looks like a PDF" in result.stderr


def test_a_question_stops_the_command_before_it_writes_and_names_the_answers(tmp_path):
    result = preview(tmp_path, b"Leeds, UK\nParis, France\n")
    assert (result.returncode, result.stdout) == (2, "")
    assert "--separator none (None (one column)) or --separator comma" in result.stderr
    assert preview(tmp_path, b"Leeds, UK\nParis, France\n", "--separator", "comma").returncode == 0


def test_flags_override_the_guesses(tmp_path):
    source, output = tmp_path / "in", tmp_path / "out"
    source.write_bytes("x:y\nmake:year\nŠkoda:1\nFiat:2\n".encode("iso8859-2"))
    flags = ["--encoding=latin2", "--separator=:", "--start-line=2", "--first-row=header", "--rows=1"]
    assert CliRunner().invoke(command, [str(source), *flags, "-o", str(output)]).exit_code == 0
    assert output.read_bytes() == "make,year\r\nŠkoda,1\r\n".encode()


def test_the_csv_of_json_names_every_key(tmp_path):
    result = preview(tmp_path, b'{"a": 1}\n' * 300 + b'{"b": 2}\n')
    assert result.stdout.splitlines()[:2] == ["a,b", "1,"]
