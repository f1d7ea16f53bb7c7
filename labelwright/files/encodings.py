"""Tells which encoding some bytes are in."""

import codecs
import re

from labelwright.files.errors import UnreadableFile
from labelwright.translation import gettext as _
from labelwright.translation import gettext_noop

# Offered in menus. Any text encoding that Python knows may be asked for.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": gettext_noop("Western (Windows-1252)"),
    "mac-roman": gettext_noop("Western (Mac)"),
    "cp850": gettext_noop("Western (DOS)"),
    "cp1250": gettext_noop("Central European (Windows-1250)"),
    "cp1251": gettext_noop("Cyrillic (Windows-1251)"),
    "cp1253": gettext_noop("Greek (Windows-1253)"),
    "cp1254": gettext_noop("Turkish (Windows-1254)"),
    "cp1255": gettext_noop("Hebrew (Windows-1255)"),
    "cp1256": gettext_noop("Arabic (Windows-1256)"),
    "cp932": gettext_noop("Japanese (Shift JIS)"),
    "gb18030": gettext_noop("Simplified Chinese (GB18030)"),
    "cp950": gettext_noop("Traditional Chinese (Big5)"),
    "cp949": gettext_noop("Korean (EUC-KR)"),
}
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_NOT_FOR_FILES = {"idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined", "charmap", "utf-7"}
_LEGACY = [*list(ENCODINGS)[2:], "cp1257", "cp874", "cp866", "koi8-r", "iso8859-2", "euc-jp"]
# What Western text does not hold when read as Windows-1252, and other encodings soon do.
_NOT_WESTERN = re.compile(
    r"[\ufffdƒ†‡ˆ‰‹›˜¤¦¨¬¯¸]|[À-ÿ]{4}|[a-z][À-ÖØ-ÞŠŒŽŸ]|[^\W\d_][¡-©«±-³µ¶¹¼-¿‚„•][^\W\d_]|\b[¹³¿£¥][a-z]\b"
)
_SELDOM_WESTERN = re.compile(r"[ðþýÐÞÝøûšžŠŽŒŸ]|[ìò]\w|õ(?!e)|œ(?!u)|\bè\w|[À-ÿ]{3}")
_TWO_ALPHABETS = re.compile("[a-z][\\u0370-\\u0e7f]|[\\u0370-\\u0e7f][a-z]")


def codec_named(name: str, start: bytes) -> str:
    """Python's name for an encoding that the user chose, with the byte order that the file shows."""
    try:
        codec = codecs.lookup(name).name
        "".encode(codec)  # Fails for codecs that are not of text, such as zlib.
        if codec in _NOT_FOR_FILES:
            raise LookupError(name)
    except (LookupError, ValueError) as error:
        raise UnreadableFile(
            _("%(name)s is not an encoding. Try utf-8, utf-16 or cp1252.") % {"name": repr(name)}
        ) from error
    if codec in {"utf-16", "utf-32"}:
        shown = wide_encoding(start)
        return shown if shown.startswith(codec) else f"{codec}-le"
    return "utf-8" if codec == "utf-8-sig" else codec


def wide_encoding(start: bytes) -> str:
    """UTF-16 or UTF-32, told by the byte order mark or by where the zero bytes fall; else ""."""
    for mark, name in _MARKS.items():
        if start.startswith(mark):
            return name
    start = start[:4096]
    if len(start) < 4 or b"\0" not in start:
        return ""
    zeros = [start[place::4].count(0) / len(start[place::4]) for place in range(4)]
    if zeros[3] == 1 and zeros[2] > 0.8 and zeros[0] < 0.3:
        return "utf-32-le"
    if zeros[0] == 1 and zeros[1] > 0.8 and zeros[3] < 0.3:
        return "utf-32-be"
    even, odd = (zeros[0] + zeros[2]) / 2, (zeros[1] + zeros[3]) / 2
    if max(even, odd) > 0.1 and min(even, odd) < max(even, odd) / 5:
        name = "utf-16-le" if odd > even else "utf-16-be"
        # A stray NUL in a short file is no sign: some separator must be two bytes wide as well.
        if max(even, odd) > 0.6 or re.search(r"[\r\n\t]", start.decode(name, "ignore")):
            return name
    return ""


def narrow_encoding(sample: bytes) -> tuple[str, bool]:
    """The encoding of bytes that are not all ASCII, and whether that is beyond fair doubt."""
    as_utf8 = codecs.getincrementaldecoder("utf-8")("surrogateescape").decode(sample)
    invalid = len(re.findall("[\udc80-\udcff]", as_utf8))
    valid = len(re.findall("[^\x00-\x7f]", as_utf8)) - invalid
    if valid and valid >= invalid:
        return "utf-8", True
    telling = b"\n".join(line for line in sample.splitlines() if not line.isascii())[:100_000]
    western = telling.decode("cp1252", "replace")
    signs = len(_NOT_WESTERN.findall(western)) + len(_SELDOM_WESTERN.findall(western))
    # chardet errs on short or repetitive text, so it is asked only when Windows-1252 reads oddly.
    if signs <= len(re.findall("[^\x00-\x7f]", western)) / 50:
        return "cp1252", True
    if len(set(re.findall("[^\x00-\x7f]", western))) < 3 and "\ufffd" not in western:
        return "cp1252", False
    import chardet

    guess = chardet.detect(telling, include_encodings=_LEGACY, compat_names=False)
    codec = codecs.lookup(guess["encoding"] or "cp1252").name
    guessed = telling.decode(codec, "replace")
    if guessed == western:
        return "cp1252", True
    mixes_alphabets = len(_TWO_ALPHABETS.findall(guessed)) > len(re.findall("[^\x00-\x7f]+", guessed)) / 2
    return "cp1252" if mixes_alphabets else codec, False
