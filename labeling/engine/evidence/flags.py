"""The command-line face of the evidence sources."""

import functools
import io
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from labeling.engine.counts.indexing import CorpusFile
from labeling.engine.evidence.options import QUERY_KINDS, RANGES, SOURCES, EvidenceOptions
from labelwright.cli import console
from labelwright.files.content import size_of
from labelwright.progress import Progress

if TYPE_CHECKING:
    from labeling.engine.evidence.factory import Sources

_DEFAULTS = EvidenceOptions()
_NUMBERS = {
    "values": "The most values of a column to search for (the paper's k).",
    "snippets": "Snippets to read for each phrase (the paper's m).",
    "list_length": "Names to keep from each column's snippets; 0 looks for none.",
}


class EvidenceFlags:
    def __init__(self, options: EvidenceOptions, corpus: Sequence[str]) -> None:
        self._options = options
        self._corpus = [_corpus_file(path) for path in corpus]

    @contextmanager
    def open(self, progress: Progress) -> Iterator["Sources"]:
        """Says on standard error where values go, what indexing left out, and what budget is left."""
        from labeling.engine.evidence.factory import open_sources  # Late, as --help needs no numpy.

        remote = [SOURCES[key] for key in self._options.sources if SOURCES[key].service]
        with open_sources(self._options, self._corpus, progress) as sources:
            for warning in sources.warnings:
                console.warn(warning)
            for source in remote:
                console.warn(f"{source.title}: {source.privacy}")
            yield sources
        for source in remote:
            console.warn(f"{source.title}: {source.budget()}")


def evidence_flags(command: Callable[..., Any]) -> Callable[..., Any]:
    """Adds the flags, and passes `evidence: EvidenceFlags`."""

    @functools.wraps(command)
    def with_evidence(*, evidence: Sequence[str], corpus: Sequence[str], **others: Any) -> Any:
        settings = {name: others.pop(name) for name in ("query", *_NUMBERS)}
        options = EvidenceOptions(sources=_sources(evidence, corpus), **settings)
        return command(evidence=EvidenceFlags(options, corpus), **others)

    for option in reversed(_options()):
        option(with_evidence)
    return with_evidence


def _corpus_file(path: str) -> CorpusFile:
    if path != "-" and Path(path).is_file():
        return CorpusFile(path, functools.partial(console.open_input, path))
    with console.open_input(path) as stream:  # A pipe can be read only once.
        size_of(stream)
        stream.seek(0)
        return CorpusFile(console.display_name(path), functools.partial(io.BytesIO, stream.read()))


def _sources(evidence: Sequence[str], corpus: Sequence[str]) -> list[str]:
    keys = [key.strip().lower() for listed in evidence for key in listed.split(",") if key.strip()]
    if not evidence:
        return ["model", "corpus"] if corpus else ["model"]
    if "corpus" in keys and not corpus:
        raise click.UsageError("--evidence corpus needs the documents: add --corpus FILE.")
    if corpus and "corpus" not in keys:
        raise click.UsageError("--corpus would go unused: add corpus to --evidence.")
    return keys


def _options() -> list[Callable[..., Any]]:
    return [
        click.option(
            "--evidence",
            multiple=True,
            metavar="SOURCE,...",
            help=f"Any of {', '.join(SOURCES)}.  [default: model, and corpus with --corpus]",
        ),
        click.option(
            "--corpus",
            cls=_ManyFiles,
            multiple=True,
            metavar="FILE...",
            help="Your documents: text, JSONL, HTML or ZIP. Takes every name up to the next option.",
        ),
        click.option(
            "--query",
            type=click.Choice(list(QUERY_KINDS)),
            default=_DEFAULTS.query,
            show_default=True,
            help="Count a label near a value, in the exact phrase, or anywhere in the same document.",
        ),
        *(
            click.option(
                f"--{name.replace('_', '-')}",
                type=click.IntRange(*RANGES[name]),
                default=getattr(_DEFAULTS, name),
                show_default=True,
                metavar="N",
                help=text,
            )
            for name, text in _NUMBERS.items()
        ),
    ]


class _ManyFiles(click.Option):
    """Click gives an option one word. After `--corpus docs/*` it would take the rest for tables."""

    def add_to_parser(self, parser: Any, ctx: click.Context) -> None:
        super().add_to_parser(parser, ctx)
        parse = parser.parse_args
        parser.parse_args = lambda args: parse(args=list(self._repeated(args)))

    def _repeated(self, words: Sequence[str]) -> Iterator[str]:
        """`--corpus a b` as `--corpus a --corpus b`."""
        flag = self.opts[0]
        listing = False
        for position, word in enumerate(words):
            if word == "--":
                yield from words[position:]
                return
            if word.startswith("-") and word != "-":
                listing = word.partition("=")[0] == flag
            elif listing and words[position - 1] != flag:
                yield flag
            yield word
