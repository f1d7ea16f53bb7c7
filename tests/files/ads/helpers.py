import io
import json
import zipfile

from labelwright.files.ads.reading import read_ads
from labelwright.files.ads.types import Ad, Options


def read(content, name="", **options):
    source = read_ads(
        io.BytesIO(content.encode() if isinstance(content, str) else content), name, Options(**options)
    )
    return list(source.items()), source


def jsonl(*items):
    return "".join(json.dumps(item) + "\n" for item in items)


def texts(items):
    return [item.text for item in items if isinstance(item, Ad)]


def tagged_words(ad):
    return [(ad.text[span.start : span.end], span.label) for span in ad.spans]


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


def choices(source):
    return {option: [value for value, _caption in doubt.choices] for option, doubt in source.doubts.items()}
