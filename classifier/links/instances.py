"""Every finding × conclusion pair of some reports, as a table that folds can be cut from."""

import zlib
from collections.abc import Callable, Collection, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from classifier.document import FINDINGS, Document, Link
from classifier.errors import InputError, TooLittleData
from classifier.folds import ENOUGH_UNASSISTED, assign_folds, group_reports
from classifier.progress import may_stop
from classifier.text.folding import words
from classifier.translation import gettext as _

Links = Sequence[Collection[Link]]
Groups = Sequence[Hashable | None] | np.ndarray | None


class Description(NamedTuple):
    """What a method reads from one report without any labels."""

    features: np.ndarray  # (pairs, columns), in the order of `Document.pairs`
    words: Sequence[Sequence[str]]  # for each sentence


Describe = Callable[[Document], Description]


@dataclass(frozen=True)
class Instances:
    """A row for each pair, report after report. `finding` and `conclusion` are rows of `words`."""

    features: np.ndarray
    report: np.ndarray
    group: np.ndarray
    assisted: np.ndarray
    fingerprints: np.ndarray  # (pairs, 2), of the pair's report
    finding: np.ndarray
    conclusion: np.ndarray
    words: csr_array  # (sentences, vocabulary) counts
    vocabulary: Sequence[str]
    for_starter: "Instances | None" = None
    """The same rows as a model's starter reads them, where its features or word lists are not the model's."""

    def __len__(self) -> int:
        return len(self.report)

    def take(self, rows: np.ndarray) -> "Instances":
        return replace(
            self,
            features=self.features[rows],
            report=self.report[rows],
            group=self.group[rows],
            assisted=self.assisted[rows],
            fingerprints=self.fingerprints[rows],
            finding=self.finding[rows],
            conclusion=self.conclusion[rows],
            for_starter=None if self.for_starter is None else self.for_starter.take(rows),
        )

    def shared_words(self) -> csr_array:
        """(pairs, vocabulary): the words that a pair's sentences have in common."""
        return self.words[self.finding].minimum(self.words[self.conclusion])

    def trusted(self) -> np.ndarray:
        """The rows to score and calibrate on: those labelled without suggestions, if there are enough."""
        enough = len(np.unique(self.report[~self.assisted])) >= ENOUGH_UNASSISTED
        return ~self.assisted if enough else np.ones(len(self), dtype=bool)

    def at_random(self, pairs: int) -> np.ndarray:
        """The rows of whole groups, drawn until they hold `pairs` rows."""
        members, sizes = np.unique(self.group, return_inverse=True, return_counts=True)[1:]
        order = np.random.default_rng(0).permutation(len(sizes))
        drawn_before = np.cumsum(sizes[order]) - sizes[order]
        return np.isin(members, order[drawn_before < pairs])

    def splits(self, folds: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Masks of training and test rows that keep groups whole. A single group gives none."""
        groups, members = np.unique(self.group, return_inverse=True)
        if len(groups) > 1:
            fold = assign_folds(groups, folds)[members]
            for number in np.unique(fold):
                yield fold != number, fold == number


def build_instances(
    documents: Sequence[Document],
    describe: Describe,
    groups: np.ndarray | None = None,
    assisted: Sequence[bool] | None = None,
) -> Instances:
    vocabulary: dict[str, int] = {}
    columns: list[int] = []
    starts = [0]
    features = []
    pairs = [np.zeros((0, 3), dtype=np.int64)]
    for number, document in enumerate(documents):
        may_stop()
        findings, conclusions = document.findings, document.conclusions
        if not findings or not conclusions:
            continue
        description = describe(document)
        first = len(starts) - 1
        features.append(description.features)
        pairs.append(np.array([(number, first + f, first + c) for f in findings for c in conclusions]))
        for bag in description.words:
            columns.extend(vocabulary.setdefault(word, len(vocabulary)) for word in bag)
            starts.append(len(columns))
    counts = csr_array(
        (np.ones(len(columns)), np.array(columns, dtype=np.int32), np.array(starts, dtype=np.int32)),
        shape=(len(starts) - 1, len(vocabulary)),
    )
    counts.sum_duplicates()
    report, finding, conclusion = np.concatenate(pairs).T
    return Instances(
        features=np.concatenate(features) if features else np.zeros((0, 0)),
        report=report,
        group=report if groups is None else groups[report],
        assisted=np.zeros(len(report), dtype=bool) if assisted is None else np.array(assisted, bool)[report],
        fingerprints=np.array([fingerprints(document) for document in documents], dtype=np.uint32)[report],
        finding=finding,
        conclusion=conclusion,
        words=counts,
        vocabulary=list(vocabulary),
    )


def fingerprints(document: Document) -> tuple[int, int]:
    """Checksums of the whole text and of the findings, so one survives a new split or other headers."""
    findings = [document.text[start:end] for start, end, section in document.sentences if section == FINDINGS]
    whole, part = (" ".join(words(text)) for text in (document.text, " ".join(findings) or document.text))
    return zlib.crc32(whole.encode()), zlib.crc32(part.encode())


def label_pairs(documents: Sequence[Document], links: Links) -> np.ndarray:
    """For each row of the documents' instances, whether it is linked."""
    labels: list[bool] = []
    for number, (document, drawn) in enumerate(zip(documents, links, strict=True), start=1):
        chosen, pairs = {(finding, conclusion) for finding, conclusion in drawn}, document.pairs
        if strays := chosen.difference(pairs):
            message = _(
                "Report {number}: the link {link} does not lead from a finding sentence to a conclusion sentence."
            )
            raise InputError(message.format(number=number, link=list(min(strays))))
        labels += [pair in chosen for pair in pairs]
    return np.array(labels, dtype=bool)


def group_numbers(documents: Sequence[Document], groups: Groups) -> np.ndarray:
    """Reports with the same entry in `groups` (a patient), or the same text, get the same number."""
    return group_reports([document.text for document in documents], None if groups is None else list(groups))


def check_learnable(instances: Instances, labels: np.ndarray) -> None:
    if len(np.unique(instances.group)) < 2:
        raise TooLittleData(
            _(
                "A link model needs at least two linked reports that have findings and a conclusion, "
                "and differ in text and patient. Link some more reports, then try again."
            )
        )
    if not labels.any():
        raise TooLittleData(
            _("None of the labelled reports has a link yet. Link some sentences, then try again.")
        )


def by_report(documents: Sequence[Document], values: np.ndarray) -> list[dict[Link, float]]:
    """Hand a value for each row back to the documents that the rows came from."""
    remaining = iter(values.tolist())
    return [{pair: next(remaining) for pair in document.pairs} for document in documents]
