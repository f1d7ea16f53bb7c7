"""Says when the rows of the newest file of ads have drifted from those of the file before it."""

from annotation.engine.rows.sketches import ADS, sketch_rows
from annotation.models import Ad, Corpus
from annotation.selectors.schema import Schema
from labelwright.imports import matching
from labelwright.imports.models import File, Holding
from labelwright.jobs.running import Run
from labelwright.later_files.drift import drifts, in_words
from labelwright.later_files.sketches import Sketch


def tell(run: Run, corpus: Corpus) -> None:
    """Once its ads are extracted: on the job, and on the file's card."""
    present = corpus.source.present_holdings().reverse() if corpus.source else Holding.objects.none()
    newest = present.filter(is_later=True).first()
    before = newest and present.filter(series=newest.series).exclude(pk=newest.pk).first()
    if not (newest and before) or "rows_drift" in newest.file.comparison:
        return
    found = drifts(sketches_of(corpus, before), sketches_of(corpus, newest), {})
    for each in found:
        run.notice(in_words(each))
    comparison = newest.file.comparison
    with run.saving():
        told = comparison | {"drift": comparison["drift"] + found, "rows_drift": True}
        File.objects.filter(pk=newest.file_id).update(comparison=told)


def sketches_of(corpus: Corpus, holding: Holding) -> list[Sketch]:
    """Of ads from all over the file, be they there or not."""
    numbers, schema = matching.as_array(holding.packed_numbers), Schema(corpus)
    ads = Ad.objects.filter(
        corpus=corpus, number__in=numbers[:: len(numbers) // ADS + 1].tolist()
    ).with_spans()
    rows = [schema.row(ad.text, schema.row_spans(ad), corpus.fields_of(ad)) for ad in ads if ad.has_row]
    return sketch_rows(schema.maker, rows)
