"""Tells which encoding some bytes are in."""

import codecs
import re

from labelwright.files.errors import Doubt, UnreadableFile
from labelwright.translation import gettext as _
from labelwright.translation import gettext_noop

# Guessed, and offered in menus. Any text encoding that Python knows may be asked for.
ENCODINGS = {
    "utf-8": "UTF-8",
    "utf-16": "UTF-16",
    "cp1252": gettext_noop("Western (Windows-1252)"),
    "mac-roman": gettext_noop("Western (Mac)"),
    "cp850": gettext_noop("Western (DOS)"),
    "cp1250": gettext_noop("Central European (Windows-1250)"),
    "iso8859-2": gettext_noop("Central European (ISO-8859-2)"),
    "cp1257": gettext_noop("Baltic (Windows-1257)"),
    "cp1251": gettext_noop("Cyrillic (Windows-1251)"),
    "cp866": gettext_noop("Cyrillic (DOS)"),
    "koi8-r": gettext_noop("Cyrillic (KOI8-R)"),
    "cp1253": gettext_noop("Greek (Windows-1253)"),
    "cp1254": gettext_noop("Turkish (Windows-1254)"),
    "cp1255": gettext_noop("Hebrew (Windows-1255)"),
    "cp1256": gettext_noop("Arabic (Windows-1256)"),
    "cp874": gettext_noop("Thai (Windows-874)"),
    "cp1258": gettext_noop("Vietnamese (Windows-1258)"),
    "cp932": gettext_noop("Japanese (Shift JIS)"),
    "euc_jp": gettext_noop("Japanese (EUC-JP)"),
    "gb18030": gettext_noop("Simplified Chinese (GB18030)"),
    "cp950": gettext_noop("Traditional Chinese (Big5)"),
    "cp949": gettext_noop("Korean (EUC-KR)"),
}
_NOT_FOR_FILES = {"idna", "punycode", "unicode-escape", "raw-unicode-escape", "undefined", "charmap", "utf-7"}
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
}
_LEGACY = [name.replace("_", "-") for name in ENCODINGS if not name.startswith("utf")]
# chardet answers with these wider encodings.
_AS_OFFERED = {"big5hkscs": "cp950", "euc_jis_2004": "euc_jp"}
# Bytes of Windows-1252 where they belong: £80, 5 €, 20°C, 50 m², 2½, and a spaced dash.
_USUAL_SIGN = re.compile(
    rb"[\xa3\x80\xa5][ \xa0]?\d|\d[ \xa0]?[\xa3\x80\xb0\xbc-\xbe]|m[\xb2\xb3](?!\w)| [\x96\x97] "
)
# Text that is read right holds no capital, sign or other alphabet inside a word.
_ODD = re.compile(
    r"\ufffd|[a-z][À-ÖØ-ÞŠŒŽŸ\u0370-\u0e7f]|[\u0370-\u0e7f][a-z]|[^\W\d_][ƒ†‡ˆ‰‹›˜¤¦¨¬¯¸³¹±‚„][^\W\d_]"
)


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
    """UTF-16 or UTF-32, with its byte order; else ""."""
    marked = next((codec for mark, codec in _MARKS.items() if start.startswith(mark)), "")
    if marked or b"\0" not in start:
        return marked
    import chardet

    wide = list(_MARKS.values())
    found = chardet.detect(
        start[:4096], include_encodings=wide, no_match_encoding=wide[0], compat_names=False
    )
    return codecs.lookup(found["encoding"]).name if found["encoding"] and found["confidence"] > 0.5 else ""


def narrow_encodings(sample: bytes) -> list[str]:
    """The likeliest encoding of bytes that are not all ASCII, and after it any that fit as well."""
    # For one stray byte, chardet would garble a whole file of UTF-8.
    as_utf8 = codecs.getincrementaldecoder("utf-8")("replace").decode(sample)
    invalid = as_utf8.count("\ufffd") - sample.count("\ufffd".encode())
    if len(as_utf8) - len(as_utf8.encode("ascii", "ignore")) >= 2 * invalid:
        return ["utf-8"]
    # chardet goes by letters, and so takes "Sofa £80" for Cyrillic.
    if _USUAL_SIGN.sub(b"", sample).isascii():
        return ["cp1252"]
    import chardet

    telling = b"".join(line for line in sample.splitlines(keepends=True) if not line.isascii())[:100_000]
    found = chardet.detect_all(telling, ignore_threshold=True, include_encodings=_LEGACY, compat_names=False)
    scores = {codecs.lookup(each["encoding"] or "cp1252").name: each["confidence"] for each in found}
    scores = {_AS_OFFERED.get(codec, codec): score for codec, score in scores.items()}
    texts = {codec: telling.decode(codec, "replace") for codec in [*scores, "cp1252"]}
    scores = {codec: score for codec, score in scores.items() if not _is_odd(texts[codec])} or scores
    best = max(scores, key=lambda codec: scores[codec])
    share = scores.get("cp1252", 0) / (scores[best] or 1)
    # A few accents fit many encodings about as well, and of those Windows-1252 is by far the most used.
    if share >= 0.7 or texts[best] == texts["cp1252"]:
        # Turkish letters read as Icelandic ones, and a few of them do not tell the two apart.
        return (
            ["cp1252", "cp1254"] if scores[best] < 0.1 and re.search("[þðÞÐÝ]", texts[best]) else ["cp1252"]
        )
    is_varied = sum(byte > 127 for byte in set(telling)) > 3
    if (scores[best] >= 0.1 and is_varied) or (scores[best] > 0 and _is_odd(texts["cp1252"])):
        return [best]
    readings: dict[str, str] = {}
    for codec in ["cp1252" if share >= 0.45 else best, best, "cp1252", *scores]:
        readings.setdefault(texts[codec], codec)
    return list(readings.values())[:4]


def _is_odd(text: str) -> bool:
    return len(_ODD.findall(text)) > len(re.findall("[^\x00-\x7f]", text)) / 10


def encoding_doubt(sample: bytes, candidates: list[str]) -> Doubt:
    """Each choice shows how it reads the first word in question."""
    words = re.search(rb"[A-Za-z]{0,12}[\x80-\xff][^\x00-\x1f]{0,24}", sample)
    shown = words[0] if words else b""
    choices = [
        (codec, f"{_(ENCODINGS.get(codec, codec))}: {shown.decode(codec, 'ignore')}") for codec in candidates
    ]
    return Doubt(
        "encoding", _("The file does not show its encoding. Which of these reads right?"), tuple(choices)
    )
