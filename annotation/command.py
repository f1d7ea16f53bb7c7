"""`labelwright tag`: learns from tagged ads, and tags the rest."""

import os
import random
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from typing import TYPE_CHECKING, Any, TextIO

import click

from annotation.engine.rows.attributes import (
    AttributeRules,
    Conventions,
    guess_rules,
    of_training_set,
    with_schema,
)
from annotation.engine.rows.maker import RowMaker
from annotation.engine.rows.table import Table
from annotation.engine.types import (
    DEFAULT_MODEL,
    MODELS,
    CannotTrain,
    Example,
    Suggestion,
    learnt_from,
    overlap,
)
from labelwright.cli import console, flags, memory
from labelwright.cli.telling import tell_doubts, tell_flags, tell_problems
from labelwright.files import limits
from labelwright.files.ads.offsets import OFFSETS
from labelwright.files.ads.reading import FORMATS, read_ads
from labelwright.files.ads.source import AdSource
from labelwright.files.ads.types import Ad, Options, flattened
from labelwright.files.ads.writing import doccano_item
from labelwright.files.errors import Problem, UnreadableFile
from labelwright.files.tables import TableOptions
from labelwright.files.text import escape_line_breaks
from labelwright.files.writers import WRITERS, Writer
from labelwright.progress import Progress
from labelwright.values.flags import Cell, FlagCounts
from labelwright.values.keys import SeenKeys, as_repeated
from labelwright.values.rules import Rules
from labelwright.values.types import Value

if TYPE_CHECKING:
    from annotation.engine.tagger import Tagger

_CHARACTERS_A_BATCH = 6_000_000
# More would mostly wait for Python's lock, and each holds a batch's arrays.
_THREADS = min(os.cpu_count() or 1, 3)
_BYTES_KEPT, _BYTES_AN_OBJECT = 40_000_000, 200

_Result = tuple[Ad, Suggestion] | Problem


@dataclass
class _Contents:
    """What a first reading finds. A large file's ads are read again, so that memory stays flat."""

    items: int = 0
    tagged: int = 0
    faulty: int = 0
    has_ids: bool = False
    has_unchecked: bool = False
    sample: list[str] = field(default_factory=list)
    #: Every item of a small file, and none of a large one.
    kept: list[Ad | Problem] = field(default_factory=list)
    fields: dict[str, None] = field(default_factory=dict)
    attributes: dict[str, None] = field(default_factory=dict)


@click.command("tag")
@click.argument("ads")
@click.option(
    "--train", "tagged", metavar="TAGGED", required=True, help="A file of tagged ads to learn from."
)
@click.option(
    "--schema",
    metavar="FILE",
    help="The attributes' rules, as a Table Schema or a CREATE TABLE.  [default: types are guessed]",
)
@click.option("--table", metavar="NAME", default="", help="Which one, if the schema's file holds several.")
@click.option(
    "--model",
    type=click.Choice(list(MODELS)),
    default=DEFAULT_MODEL,
    show_default=True,
    help="combined is the most accurate; hmm and nested are hidden Markov models.",
)
@flags.writing
@click.option("--input-format", type=click.Choice(FORMATS), help="The format of ADS.  [default: guessed]")
@click.option(
    "--column", metavar="NAME", help="The column or key of ADS that holds the text.  [default: guessed]"
)
@click.option(
    "--offsets", type=click.Choice(OFFSETS), help="What the offsets of tags count.  [default: guessed]"
)
@click.option("--train-input-format", type=click.Choice(FORMATS), hidden=True)
@click.option("--train-column", hidden=True)
@click.option("--train-offsets", type=click.Choice(OFFSETS), hidden=True)
@flags.reading()
@flags.reading_of("train")
@flags.reading_of("schema")
@flags.value_formats
def command(
    ads: str,
    tagged: str,
    schema: str | None,
    table: str,
    model: str,
    output_format: str,
    output: str,
    input_format: str | None,
    column: str | None,
    offsets: str | None,
    train_input_format: str | None,
    train_column: str | None,
    train_offsets: str | None,
    options: TableOptions,
    train_options: TableOptions,
    schema_options: TableOptions,
    decimal: str,
    date_order: str,
) -> None:
    """Tag the attributes in ads, and make a typed table.

    ADS is text with an ad a line, a table, JSON or a ZIP of texts; - is standard input.
    TAGGED is doccano, Label Studio, Prodigy, CoNLL, spaCy, Hugging Face, brat or a training set.
    The label `rent` marks data, and `rent:meta` the words that announce it. Each flag that says how to read
    ADS has a twin for TAGGED, such as --train-column.

    \b
    Examples:
      labelwright tag ads.txt --train tagged.jsonl -o table.csv
      labelwright tag ads.xlsx --column description --train tagged.jsonl --format jsonl
    """
    from annotation.engine.tagger import train
    from annotation.engine.text.corpus import SAMPLE_ADS, SAMPLE_LENGTH, Corpus

    memory.tune_for_bulk()
    chosen = _options(input_format, column, offsets, options)
    for_tagged = _options(train_input_format, train_column, train_offsets or offsets, train_options)
    if tagged == ads:  # One file, and so one answer to each question.
        given = {name: value for name, value in asdict(for_tagged).items() if value}
        chosen = for_tagged = replace(chosen, **given)
    with (
        console.open_output(output, inputs=[ads, tagged, schema]) as out,
        console.terminal_progress() as progress,
    ):
        examples, given_rules, rejected = _read_examples(tagged, for_tagged)
        columns = flags.read_rules(schema, table, schema_options, "schema").columns if schema else ()
        with console.open_input(ads) as stream:
            source = read_ads(stream, ads, chosen)
            contents = _scan(source, SAMPLE_ADS, SAMPLE_LENGTH, progress)
            _tell_about_ads(ads, source, contents)
            sample = contents.sample + [example.text for example in examples]
            conventions = Conventions.learn(sample, examples).overruled(decimal, date_order)
            maker = RowMaker(_rules(contents, examples, given_rules, columns), conventions)
            tagger = train(examples, Corpus(sample), model, progress)
            for note in tagger.notes:
                console.warn(note)
            items = contents.kept or read_ads(stream, ads, chosen).items()
            results = _results(items, tagger, maker, contents.items, progress)
            if output_format == "jsonl":
                _write_lines(out, results)
            else:
                _write_table(out, WRITERS[output_format], results, maker, contents)
    if rejected or source.problems.rejected or contents.faulty:
        sys.exit(1)


def _options(
    input_format: str | None, column: str | None, offsets: str | None, table: TableOptions
) -> Options:
    return Options(format=input_format or "", column=column or "", offsets=offsets or "", **asdict(table))


def _tell_about_ads(path: str, source: AdSource, contents: _Contents) -> None:
    tell_doubts(path, source.doubts)
    tell_problems(path, source.problems)
    if contents.tagged:
        console.warn(f"{console.display_name(path)}: Ads that keep the tags they have: {contents.tagged:,}.")


def _read_examples(path: str, options: Options) -> tuple[list[Example], dict[str, AttributeRules], int]:
    """The ads that a person tagged, the rules that came with them, and how many items were bad."""
    name = console.display_name(path)
    with console.open_input(path) as stream:
        source = read_ads(stream, path, options)
        ads = [item for item in source.items() if isinstance(item, Ad)]
    tell_doubts(path, source.doubts, prefix="train-")
    tell_problems(path, source.problems)
    examples = [Example(ad.text, ad.spans, unchecked=frozenset(ad.unchecked)) for ad in ads if ad.tagged]
    faulty = sum(bool(ad.fault) for ad in ads)
    if not any(example.spans for example in examples):
        raise CannotTrain(
            f"{name}: No ad has tags to learn from. A tagged ad is a line such as "
            '{"text": "2 beds", "label": [[0, 1, "bedrooms"], [2, 6, "bedrooms:meta"]]}.'
        )
    if untagged := len(ads) - len(examples) - faulty:
        console.warn(f"{name}: Ads with no tags, or only a model's, and so not learnt from: {untagged:,}.")
    return learnt_from(examples), of_training_set(source.attributes), source.problems.rejected + faulty


def _scan(source: AdSource, sample_size: int, sample_length: int, progress: Progress) -> _Contents:
    contents, chance, room = _Contents(), random.Random(0), _BYTES_KEPT
    for item in source.items():
        progress("Reading ads", contents.items)
        contents.items += 1
        if room > 0:
            contents.kept.append(item)
            if (room := room - _size(item)) <= 0:
                contents.kept.clear()
        if isinstance(item, Problem):
            continue
        contents.has_ids |= item.id is not None
        contents.fields |= dict.fromkeys(flattened(item.fields))
        if item.by_a_person:
            contents.tagged += 1
            contents.has_unchecked |= bool(item.unchecked)
            contents.faulty += bool(item.fault)
            contents.attributes |= dict.fromkeys(span.attribute for span in item.spans)
        if len(contents.sample) < sample_size:
            contents.sample.append(item.text[:sample_length])
        elif (place := chance.randrange(contents.items)) < sample_size:
            contents.sample[place] = item.text[:sample_length]
    if not contents.items:
        raise UnreadableFile("There are no ads in it.")
    return contents


def _size(item: Ad | Problem) -> int:
    """Roughly, in bytes."""
    if isinstance(item, Problem):
        return _BYTES_AN_OBJECT
    return (
        len(item.text) + len(repr(item.fields)) + _BYTES_AN_OBJECT * (2 + len(item.spans) + len(item.fields))
    )


def _rules(
    contents: _Contents, examples: list[Example], given: dict[str, AttributeRules], columns: Sequence[Rules]
) -> dict[str, AttributeRules]:
    guessed = {name: AttributeRules(name) for name in contents.attributes} | guess_rules(examples)
    guessed = given | {name: own for name, own in guessed.items() if name not in given}
    rules = with_schema(guessed, columns) if columns else guessed
    limits.ATTRIBUTES.check(len(rules), "The table")
    if untagged := [name for name in rules if name not in guessed]:
        console.warn(
            f"No ad is tagged with these columns of the schema, so they are empty: {', '.join(untagged)}."
        )
    return rules


def _results(
    items: Iterable[Ad | Problem], tagger: "Tagger", maker: RowMaker, total: int, progress: Progress
) -> Iterator[_Result]:
    done = 0
    for batch in _batches(items):
        progress("Tagging ads", done, total)
        ads = [ad for ad in batch if isinstance(ad, Ad) and (ad.unchecked or not ad.by_a_person)]
        fields = [flattened(ad.fields) for ad in ads] if maker.tied else []
        texts = [ad.text for ad in ads]
        guesses = iter(tagger.predict(texts, readers=maker.readers, fields=fields, threads=_THREADS))
        for item in batch:
            if isinstance(item, Problem):
                yield item
            elif item.by_a_person:
                yield item, _with_own_tags(item, next(guesses) if item.unchecked else None)
            else:
                yield item, next(guesses)
        done += len(batch)


def _with_own_tags(ad: Ad, guess: Suggestion | None) -> Suggestion:
    """The model adds only what nobody looked for."""
    spans = dict.fromkeys(ad.spans, 1.0)
    for span, confidence in zip(guess.spans, guess.span_confidences, strict=True) if guess else ():
        if span.attribute in ad.unchecked and not any(overlap(span, own) for own in ad.spans):
            spans[span] = confidence
    ordered = sorted(spans)
    # Faulty tags sort first for review.
    return Suggestion(ordered, [spans[span] for span in ordered], 0.0 if ad.fault else 1.0)


def _batches(items: Iterable[Ad | Problem]) -> Iterator[list[Ad | Problem]]:
    batch, size = [], 0
    for item in items:
        batch.append(item)
        size += len(item.text) if isinstance(item, Ad) else 0
        if size >= _CHARACTERS_A_BATCH:
            yield batch
            batch, size = [], 0
    yield batch


def _write_lines(out: TextIO, results: Iterable[_Result]) -> None:
    """An ad has dozens of numbers, which the standard library is several times slower to write."""
    from pydantic_core import to_json

    for result in results:
        out.write(escape_line_breaks(to_json(_json_line(result)).decode()) + "\n")


def _json_line(result: _Result) -> dict[str, Any]:
    if isinstance(result, Problem):
        return {"error": str(result)}
    ad, guess = result
    if ad.by_a_person:  # With the model's spans among them, the line would be learnt from as a person's.
        guess = _with_own_tags(ad, None)
    ours = {"confidence": guess.confidence, "span_confidences": guess.span_confidences}
    # An ad that has both is a line of an earlier run, whose figures are out of date.
    fields = (
        {k: v for k, v in ad.fields.items() if k not in ours}
        if ours.keys() <= ad.fields.keys()
        else ad.fields
    )
    return doccano_item(
        replace(ad, spans=tuple(guess.spans), predicted=not ad.by_a_person, fields=fields), ours
    )


def _write_table(
    out: TextIO, writer: Writer, results: Iterable[_Result], maker: RowMaker, contents: _Contents
) -> None:
    table, counts = (
        Table(maker, contents.has_ids, list(contents.fields), contents.has_unchecked),
        FlagCounts(),
    )

    def values(ad: Ad, guess: Suggestion) -> list[Value]:
        fields = flattened(ad.fields)
        row = maker.row(ad.text, guess.spans, guess.span_confidences, fields)
        if key and seen.has([row.cells.get(name, Cell()) for name in key]):
            row.cells.update({name: as_repeated(row.cells[name]) for name in key})
        counts.add(f"line {ad.line}", maker.flagged(row))
        return table.values(ad, fields, row, guess.confidence)

    key, seen = [name for name, rules in maker.rules.items() if rules.key], SeenKeys()
    writer.write(
        out.buffer, table.columns(), (values(*each) for each in results if not isinstance(each, Problem))
    )
    tell_flags(counts)
