"""Labelling an archive with codes."""

import json
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, gettext_noop

from annotator.features.archive import events
from annotator.features.archive.labellers.base import Case, Label, Labeller, Line, Outcome, Words
from annotator.models import Annotation, ModelVersion, Report, Study, Suggestion
from annotator.queries.learning import open_model
from annotator.queries.texts import known_by_an_earlier_text
from annotator.tasks.codes import CODES
from annotator.tasks.codes.scheme.queries import scheme_of
from annotator.tasks.codes.several.queries import takes_several
from classifier.code_lists import readable
from classifier.codes import CodeSuggestion, is_right, suggest_in_parallel
from classifier.codes.decision import is_exact
from classifier.document import CONCLUSION, Document, Sentence

# Workers in other processes are sent the model with each share, so their shares are larger.
SHARE = 5_000
_SECTION = Sentence._fields.index("section")


class TextToCode(NamedTuple):
    report_id: int
    revision: int
    digest: str
    document: Document


def _texts_to_code(study: Study, reports: QuerySet[Report]) -> list[TextToCode]:
    columns = ("pk", "revision", "digest", "text", "language", Cast("sentences", TextField()))
    rows = list(reports.values_list(*columns))
    # One call parses all the splits.
    splits = json.loads("[" + ",".join(row[-1] for row in rows) + "]")
    texts, several = [], takes_several(study)
    for (pk, revision, digest, text, language, _unparsed), sentences in zip(rows, splits, strict=True):
        # Of a report's sentences, coders of one code heed only the conclusions.
        heeded = [Sentence(*each) for each in sentences if several or each[_SECTION] == CONCLUSION]
        texts.append(TextToCode(pk, revision, digest, Document(text, tuple(heeded), language)))
    return texts


class CodeLabeller(Labeller):
    task = CODES
    words = Words(
        job=gettext_noop("Coding the archive"),
        logged=gettext_noop("The identifier and code of every report"),
        sheet="Codes",
        below="Every report that {model} coded with less than {threshold:.0%} confidence.",
        standing="Drawn at random from {count:,} reports to which {model} gave a code "
        "with at least {threshold:.0%} confidence.",
        untrained=gettext_lazy(
            "The scheme's titles are too rough a guide for an archive. Train or import a coder first."
        ),
        dealt=gettext_lazy("{sample} is now in its readers' coding queues."),
    )
    labelling_job, queueing_job = "archive.code", "archive.queue_review"
    labelled_event, threshold_event = events.ARCHIVE_CODED, events.ARCHIVE_THRESHOLD_SET
    column = "code"

    def answered(self, path: str = "") -> Q:
        return Q((f"{path}code__gt", ""))

    def silent(self, path: str = "") -> Q:
        return Q((f"{path}code", ""))

    def why_unfit(self, version: ModelVersion) -> str:
        if takes_several(version.study) and not open_model(version).model.several:
            message = _(
                "This study takes several codes a report, and {model} gives one. Train a coder first."
            )
            return message.format(model=version)
        return ""

    def share_size(self, batch: int, workers: int) -> int:
        return batch if workers == 1 else SHARE * workers

    def label(self, version: ModelVersion, reports: QuerySet[Report]) -> list[Label]:
        model, trained_on, _footprint = open_model(version)
        texts = _texts_to_code(version.study, reports)
        mended = [text.report_id for text in texts if text.revision > 1]
        known_before_mending = known_by_an_earlier_text(mended, trained_on)
        answers = suggest_in_parallel(model, [text.document for text in texts])
        labels = []
        for text, answer in zip(texts, answers, strict=True):
            seen = text.digest in trained_on or text.report_id in known_before_mending
            basis = Suggestion.Basis.SEEN.value if seen else Suggestion.Basis.UNSEEN.value
            said = (
                (answer.code, answer.confidence, json.dumps(answer.to_json())) if answer else ("", 0.0, "{}")
            )
            labels.append(Label(text.report_id, text.revision, basis, *said))
        return labels

    def outcomes(self, study: Study, cases: Sequence[Case], *, audited: bool = False) -> list[Outcome | None]:
        """A suggestion is right if it is right as far as it goes."""
        scheme = scheme_of(study)
        pairs = ((CodeSuggestion.from_json(case.data), case.answer) for case in cases)
        return [
            Outcome(bool(code) and is_right(suggestion, code, scheme), is_exact(suggestion, code))
            for suggestion, code in pairs
        ]

    def before_rulings(self, study: Study) -> dict[int, tuple[Any, bool]]:
        """Those on possibly miscoded reports."""
        offered = Annotation.objects.filter(
            study=study, task=CODES, adjudicated=True, suggested__isnull=False
        )
        return {
            pk: shown["doubted"]
            for pk, shown in offered.values_list("pk", "suggested")
            if shown and "doubted" in shown
        }

    def table(self, study: Study, lines: Iterable[Line]) -> Iterator[Sequence[Any]]:
        yield "id", "date", "code", "status", "machine_code", "confidence", "model"
        for line in lines:
            machine = readable(line.machine or "")
            code = machine if line.stands else readable(line.reference or "")
            yield line.identifier, line.date, code, line.status, machine, line.confidence, line.model
