"""The machine's labels for the reports that are still to be coded, made on every core."""

from collections.abc import Generator, Iterator, Sequence
from contextlib import closing

from django.db.models import TextField
from django.db.models.functions import Cast

from annotator.actions.references import batches
from annotator.features.archive import queries as archive
from annotator.features.archive.labellers import LABELLERS
from annotator.features.archive.labellers.base import Label
from annotator.features.archive.predicting import Text
from annotator.hosting.parallel import cores
from annotator.hosting.spreading import spread
from annotator.models import ModelVersion, Suggestion
from annotator.queries.learning import open_model
from annotator.queries.texts import known_by_an_earlier_text

# Fewer are done before another process has opened the model.
FEW_SHARES = 4

Place = tuple[int, int, str]
"""The first fields of a `Label`."""


def labels_of(version: ModelVersion, ids: Sequence[int]) -> Generator[list[Label], None, None]:
    """For the reports with these keys, in order, a share at a time."""
    predict, share, on_cluster = LABELLERS[version.task].predictor(version)
    found = spread(
        predict,
        _shares(version, ids, share),
        processes=(lambda: 1) if on_cluster else cores,
        worth=0 if on_cluster else FEW_SHARES * share,
    )
    with closing(found):
        for places, said in found:
            yield [Label(*place, *each) for place, each in zip(places, said, strict=True)]


def _shares(version: ModelVersion, ids: Sequence[int], size: int) -> Iterator[tuple[list[Place], list[Text]]]:
    trained_on = open_model(version).trained_on
    seen, unseen = Suggestion.Basis.SEEN.value, Suggestion.Basis.UNSEEN.value
    columns = ("pk", "revision", "digest", "text", "language", Cast("sentences", TextField()))
    for share in batches(ids, size):
        # A range is much quicker to ask for than a list.
        reports = archive.still_to_code(version).filter(pk__range=(share[0], share[-1]))
        rows = list(reports.order_by("pk").values_list(*columns))
        known = known_by_an_earlier_text([pk for pk, revision, *_ in rows if revision > 1], trained_on)
        places = [
            (pk, revision, seen if digest in trained_on or pk in known else unseen)
            for pk, revision, digest, *_ in rows
        ]
        yield places, [row[3:] for row in rows]
