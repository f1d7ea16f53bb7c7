"""A training set: a ZIP of tagged ads, with their split, their attributes and how far their people agreed."""

import json
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Annotated, Any, BinaryIO, Literal, NamedTuple

from pydantic import AfterValidator, BaseModel, StringConstraints, ValidationError

from labelwright.files import limits
from labelwright.files.ads.source import AdSource
from labelwright.files.ads.types import DESCRIPTION, Ad, Described, Options
from labelwright.files.ads.writing import doccano_item
from labelwright.files.ads.zipped import Zipped
from labelwright.files.archives import Archive
from labelwright.files.errors import Problem, UnreadableFile
from labelwright.files.schemas.table_schema import as_table_schema, parse_table_schema
from labelwright.files.text import one_line_json, storable
from labelwright.translation import gettext as _

_FORMAT = 1
_Text = Annotated[str, StringConstraints(max_length=2000), AfterValidator(storable)]


class _Attribute(BaseModel):
    name: _Text
    guideline: _Text = ""
    key: _Text = ""
    colour: _Text = ""
    repeat: Literal["best", "first", "last", "all", "sum", "min", "max"] = "best"
    values: tuple[_Text, ...] = ()
    words: tuple[_Text, ...] = ()
    rejected_words: tuple[_Text, ...] = ()
    field: _Text = ""


class _Description(BaseModel):
    format: int
    attributes: list[_Attribute] = []


class _Schema(BaseModel, extra="allow"):
    fields: list[Any]


class Entry(NamedTuple):
    ad: Ad
    number: int
    tagged_by: list[str]
    #: "train", "test", or neither.
    part: str = ""


class TrainingSet(Zipped):
    """Gives the ads of both parts of the split. Who tagged each becomes one of its fields."""

    def __init__(
        self,
        stream: BinaryIO,
        folder: str,
        options: Options,
        read: Callable[[BinaryIO, str, Options], AdSource],
    ) -> None:
        archive = Archive(stream)
        description = _member(archive, folder + DESCRIPTION, _Description)
        if description.format > _FORMAT:
            raise UnreadableFile(_("A newer Labelwright made this training set. Upgrade to read it."))
        schema = parse_table_schema(_member(archive, folder + "schema.json", _Schema).model_dump())
        more = {each.name: each.model_dump(exclude={"name"}) for each in description.attributes}
        if unknown := more.keys() - {rules.name for rules in schema.columns}:
            raise UnreadableFile(
                _("The training set describes “%s”, which its schema.json lacks.") % min(unknown)
            )
        self.attributes = [Described(rules, **more.get(rules.name, {})) for rules in schema.columns]
        super().__init__(stream, replace(options, sheet=folder + "ads.jsonl", column="text"), read)
        for each in self.attributes:
            self._first_spelling(each.rules.name)

    def _read(self) -> Iterator[Ad | Problem]:
        for item in super()._read():
            if isinstance(item, Ad):
                fields = {
                    name: value for name, value in item.fields.items() if name not in ("number", "random")
                }
                item = replace(item, fields=fields, random=item.fields.get("random") is True)
            yield item


def write_training_set(
    out: BinaryIO, entries: Callable[[], Iterable[Entry]], attributes: Sequence[Described], agreement: Any
) -> None:
    """`entries` is called once for each of the three files of ads."""
    described = [
        {"name": each.rules.name} | {key: value for key, value in vars(each).items() if key != "rules"}
        for each in attributes
    ]
    documents = {
        DESCRIPTION: {"format": _FORMAT, "attributes": described, "agreement": agreement},
        "schema.json": as_table_schema([each.rules for each in attributes]),
    }
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, document in documents.items():
            archive.writestr(name, json.dumps(document, ensure_ascii=False, indent=2) + "\n")
        for name in ("ads", "train", "test"):
            with archive.open(f"{name}.jsonl", "w", force_zip64=True) as member:
                member.writelines(_line(entry) for entry in entries() if name in ("ads", entry.part))


def _line(entry: Entry) -> bytes:
    more = {"number": entry.number, "tagged_by": entry.tagged_by, "random": entry.ad.random}
    item = doccano_item(entry.ad, more) | {"unchecked": list(entry.ad.unchecked)}
    return (one_line_json(item) + "\n").encode()


def _member(archive: Archive, name: str, shape: type[BaseModel]) -> Any:
    if (entry := archive.find(name)) is None:
        raise UnreadableFile(_("The training set lacks its %s.") % name)
    limits.FILE_SIZE.check(entry.file_size, _("%(name)s in the archive") % {"name": name})
    try:
        return shape.model_validate(json.loads(b"".join(archive.chunks(entry))))
    except ValidationError as error:
        fault = error.errors()[0]
        cause = f"{'.'.join(map(str, fault['loc']))}: {fault['msg']}"
    except (ValueError, RecursionError) as error:
        cause = str(error)
    raise UnreadableFile(
        _("The training set's %(name)s is damaged: %(cause)s") % {"name": name, "cause": cause}
    )
