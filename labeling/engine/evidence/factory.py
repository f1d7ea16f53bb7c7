"""From a choice of evidence to the sources that the naming engine runs."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass, replace

from labeling.engine.counts.candidates import SnippetCandidates
from labeling.engine.counts.corpus import Corpus
from labeling.engine.counts.evidence import CountEvidence
from labeling.engine.counts.indexing import CorpusFile, Index, build_index
from labeling.engine.counts.search import Engine
from labeling.engine.evidence.options import EvidenceOptions
from labeling.engine.options import Options
from labeling.engine.sources import CandidateSource, EvidenceSource
from labelwright.progress import Progress, silent


@dataclass(frozen=True)
class Sources:
    has_model: bool
    candidates: Sequence[CandidateSource]
    evidence: Sequence[EvidenceSource]
    warnings: Sequence[str]
    """What indexing left out of the documents, or mended."""

    def added_to(self, options: Options) -> Options:
        return replace(
            options,
            model=options.model if self.has_model else "none",
            candidate_sources=[*options.candidate_sources, *self.candidates],
            evidence_sources=[*options.evidence_sources, *self.evidence],
        )


@contextmanager
def open_sources(
    chosen: EvidenceOptions, corpus: Sequence[CorpusFile] = (), progress: Progress = silent
) -> Iterator[Sources]:
    """For any number of tables, in one thread. It indexes the corpus if this machine has not yet.

    A source that is off is a LabelwrightError, raised before any work is done.
    """
    with ExitStack() as stack:
        engines = [stack.enter_context(closing(engine)) for engine in _remote_engines(chosen.sources)]
        candidates: list[CandidateSource] = []
        if "chat" in chosen.sources:
            from labeling.engine.chat import ChatCandidates

            candidates.append(stack.enter_context(closing(ChatCandidates())))
        index: Index | None = None
        if "corpus" in chosen.sources:
            index = build_index(corpus, progress)
            engines.insert(0, stack.enter_context(closing(Corpus(index))))
        candidates += [
            SnippetCandidates(
                engine, values=chosen.values, snippets=chosen.snippets, list_length=chosen.list_length
            )
            for engine in engines
            if chosen.list_length
        ]
        evidence = [CountEvidence(engine, values=chosen.values, kind=chosen.query) for engine in engines]
        yield Sources("model" in chosen.sources, candidates, evidence, index.warnings if index else ())


def _remote_engines(keys: Sequence[str]) -> Iterator[Engine]:
    """Imported only when chosen, as httpx is slow to load."""
    if "mediawiki" in keys:
        from labeling.engine.counts.mediawiki import MediaWiki

        yield MediaWiki()
    if "infinigram" in keys:
        from labeling.engine.counts.infinigram import InfiniGram

        yield InfiniGram()
