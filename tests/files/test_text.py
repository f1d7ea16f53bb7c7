import gzip
import io
import random
import zipfile

import pytest

from labelwright.files.archives import zip_members
from labelwright.files.content import CHUNK
from labelwright.files.encodings import ENCODINGS
from labelwright.files.errors import UnreadableFile
from labelwright.files.text import TextFile
from tests.files.workbooks import zipped


def read(content, encoding=""):
    text = TextFile(io.BytesIO(content), encoding)
    return text, list(text.lines())


@pytest.mark.parametrize(
    ("encoding", "line"),
    [
        ("cp1252", "Citroën,€950"),
        ("cp1252", "São Paulo;Conceição;2º andar;80 m²;“ótimo”"),
        ("cp1252", "AÇÃO;Müller’s;£5"),
        ("cp1252", "Forlì;Cantù;città;però è così"),
        ("cp1252", "København;Tromsø;Malmö;lejlighed på Østerbro"),
        ("cp1250", "Győr;Hódmezővásárhely;eladó lakás első emeleten"),
        ("cp1250", "Łódź;Kraków;Gdańsk;Wrocław;Poznań;Białystok;Częstochowa"),
        ("cp1250", "Příliš mnoho věcí;Plzeň;České Budějovice;Ústí nad Labem"),
        ("cp1251", "Москва;Санкт-Петербург;Новосибирск;продам квартиру"),
        ("cp1253", "Αθήνα;Θεσσαλονίκη;Πάτρα;πωλείται διαμέρισμα"),
        ("cp1254", "İstanbul;Eskişehir;Diyarbakır;satılık daire;Muğla"),
        ("cp932", "東京都;大阪府;中古の自動車を売ります"),
        ("gb18030", "北京市;上海市;出售二手汽车，价格便宜"),
        ("mac-roman", "São Paulo;Conceição;Goiânia;apartamento com três quartos;Brasília"),
        ("cp850", "São Paulo;Conceição;Goiânia;apartamento com três quartos;Brasília"),
        ("cp1252", "Citroën à vendre, €950"),
        ("cp1252", "José,Peña;Ana,Muñoz"),
        ("mac-roman", "René;Orléans;Zoé;André"),
        ("cp949", "서울;부산;중고 자동차 팝니다"),
        ("utf-16-le", "Москва;1"),
    ],
)
@pytest.mark.parametrize("repeats", [1, 30])
def test_the_encoding_is_guessed(encoding, line, repeats):
    assert read(f"{line}\n".encode(encoding) * repeats)[1] == [f"{line}\n"] * repeats


def test_only_an_encoding_that_the_text_does_not_show_is_a_question():
    assert not read("Москва;продам квартиру".encode("cp1251"))[0].encoding_doubt
    assert not read("Conceição\n".encode("cp1252") * 100)[0].encoding_doubt
    text = TextFile(io.BytesIO(b"a,1\n" * CHUNK + "Café,3\n".encode("cp850")))
    assert "Café" in dict(text.encoding_doubt.choices)["cp850"]


@pytest.mark.parametrize("line", ["Sofa £80", "Leeds,20°C", "Lamp;15 €", "Flat – 50 m²"])
def test_usual_signs_beside_numbers_are_no_question(line):
    text, lines = read(line.encode("cp1252"))
    assert (lines, text.encoding_doubt) == ([line], None)


@pytest.mark.parametrize(
    ("line", "encoding"), [("台北市出售二手汽車", "cp950"), ("中古の自動車を売ります", "euc_jp")]
)
def test_a_guess_is_named_as_the_menu_names_it(line, encoding):
    text, lines = read(line.encode(encoding))
    assert (lines, text.encoding, encoding in ENCODINGS) == ([line], encoding, True)


def test_a_chosen_encoding_is_obeyed_and_its_misfits_are_named():
    assert read("é".encode(), "latin-1")[1] == ["Ã©"]
    assert read("é".encode("utf-16-be"), "UTF-16BE")[1] == read(b"\xfe\xff\x00\xe9", "utf-16")[1] == ["é"]
    text, lines = read(b"a\nCitro\xebn\n", "utf-8")
    assert (lines[1], [problem.line for problem in text.problems]) == ("Citro\ufffdn\n", [2])


@pytest.mark.parametrize("name", ["klingon", "zlib", "rot13", "idna", "a\0"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(UnreadableFile, match="not an encoding"):
        read(b"a", name)


def test_files_joined_in_two_encodings_keep_both():
    text, lines = read("São João\n".encode() + "Citroën\n".encode("cp1252"))
    assert lines == ["São João\n", "Citroën\n"]
    assert [problem.line for problem in text.problems] == [2]


@pytest.mark.parametrize(
    "content", [b"a\nSofa\0 80\n", "a\nSofa\ud83d 80\n".encode("utf-16", "surrogatepass")]
)
def test_what_a_database_cannot_hold_is_replaced_and_told(content):
    text, lines = read(content)
    assert (lines[1], [problem.line for problem in text.problems]) == ("Sofa\ufffd 80\n", [2])


@pytest.mark.parametrize("shift", range(1, 7))
def test_nothing_breaks_at_the_edge_of_a_chunk(shift):
    first = "a" * (CHUNK - shift) + "€\r\n"
    assert read(f"{first}b\rc\u2028d\n".encode())[1] == [first, "b\r", "c\u2028d\n"]


def test_gzip_members_are_joined():
    assert read(gzip.compress(b"a\n") + gzip.compress(b"b\n"))[1] == ["a\n", "b\n"]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b"\xef\xbb\xbf \r\n", "empty"),
        (gzip.compress(b""), "empty"),
        (gzip.compress(b"Sofa 80\n" * 100)[:-9], "damaged"),
        (b"%PDF-1.7\n", "PDF"),
        (b"\x89PNG\r\n\x1a\n", "image"),
        (b"SQLite format 3\0", "SQLite"),
        (bytes(2000), "binary"),
        (random.Random(1).randbytes(2000), "binary"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_text_is_refused_for_what_it_is(content, cause):
    with pytest.raises(UnreadableFile, match=cause):
        read(content)


def test_zip_members_come_in_natural_order_without_clutter():
    content = zipped({"ads/10.txt": "c", "ads/": "", "ads/2.txt": "b", "../1.txt": "a", "ads/.DS_Store": "x"})
    members = [(name, stream.read()) for name, stream in zip_members(io.BytesIO(content))]
    assert members == [("../1.txt", b"a"), ("ads/2.txt", b"b"), ("ads/10.txt", b"c")]


def with_directory_bytes(content, offset, replacement):
    start = content.rindex(b"PK\x01\x02") + offset
    return content[:start] + replacement + content[start + len(replacement) :]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (zipped({}), "no files"),
        (zipped({"a": "Sofa"})[:-5], "damaged"),
        (zipped({"a": "Sofa"}, zipfile.ZIP_BZIP2), "compression"),
        (with_directory_bytes(zipped({"a": "Sofa"}), 8, b"\x01"), "password"),
        (with_directory_bytes(zipped({"a": "Sofa" * 9999}), 24, b"\x04\0\0\0"), "damaged"),
    ],
    ids=["empty", "cut", "bzip2", "password", "understated size"],
)
def test_a_bad_zip_is_refused(content, cause):
    with pytest.raises(UnreadableFile, match=cause):
        list(zip_members(io.BytesIO(content)))
