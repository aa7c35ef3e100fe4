"""Training a coder of several codes. Each function takes answers as `code_lists` joins them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
from scipy import sparse

from classifier.code_lists import all_codes, check_answer, codes_of, main_code, nodes_over
from classifier.codes import training
from classifier.codes.association import typical_words
from classifier.codes.confusion import LEAST_KEPT
from classifier.codes.corpus import Groups, prepare
from classifier.codes.decision import Calibration, calibrate, recalibrated
from classifier.codes.model import HeldOut, Model
from classifier.codes.scheme import Scheme
from classifier.codes.several.coder import SetCoder
from classifier.codes.several.decision import Chances, Habits, decide_set, learn_habits
from classifier.codes.several.measures import score_sets
from classifier.codes.several.scorers import Scorers, fit_scorers
from classifier.codes.several.starter import SetStarter
from classifier.codes.several.terms import placed_terms
from classifier.codes.several.weighing import Candidates, Hints, Proposer, fit_weights
from classifier.codes.suggestion import CodeSuggestion
from classifier.codes.terms import Numbering, learn_words, numbered
from classifier.document import Document
from classifier.errors import TooLittleData
from classifier.folds import assign_folds
from classifier.progress import Progress, silent
from classifier.translation import gettext as _
from classifier.word_lists import WordLists

_FAMILIAR = 5
"""With this many other reports of a code, its being unlikely counts half against an answer."""


class Fitted(NamedTuple):
    """What was learned from some reports, and what was said of each of them in the folds that left it out."""

    proposer: Proposer
    weights: np.ndarray
    habits: Habits
    calibration: Calibration
    chances: list[Chances]
    suggestions: list[CodeSuggestion]


@dataclass(frozen=True)
class ReadReports:
    """Reports that have been read once, for all folds. `X` marks each one's `terms`."""

    starter: SetStarter
    terms: list[str]
    X: sparse.csr_array
    hints: list[Hints]
    answers: list[str]
    groups: np.ndarray

    @classmethod
    def of(
        cls,
        documents: Sequence[Document],
        answers: Sequence[str],
        groups: np.ndarray,
        scheme: Scheme,
        word_lists: WordLists | None,
        progress: Progress = silent,
    ) -> "ReadReports":
        standard = {answer: check_answer(scheme, answer) for answer in set(answers)}
        starter, numbers = (
            SetStarter(scheme.with_codes(all_codes(standard.values())), word_lists),
            Numbering(),
        )
        columns = []
        hints: list[Hints] = []
        for document in documents:
            if len(hints) % 200 == 0:
                progress(0, 0)
            opinion = starter.opinion(document)
            terms = placed_terms(opinion.reading.passages, starter.word_lists, document.language)
            columns.append(np.array(sorted(numbers[term] for term in terms), np.int32))
            hints.append(Hints.of(opinion))
        starts = np.cumsum([0, *map(len, columns)])
        X = sparse.csr_array(
            (np.ones(starts[-1], np.float32), np.concatenate(columns), starts),
            shape=(len(hints), len(numbers)),
        )
        return cls(starter, list(numbers), X, hints, [standard[answer] for answer in answers], groups)

    def proposer(self, rows: np.ndarray) -> Proposer:
        members = defaultdict(list)
        for place, row in enumerate(rows):
            for code in codes_of(self.answers[row]):
                members[code].append(place)
        codes = sorted(members)
        scorers = fit_scorers(self.X[rows], [np.array(members[code]) for code in codes])
        return Proposer(self.starter.scheme, codes, np.array([len(members[code]) for code in codes]), scorers)

    def candidates(self, proposer: Proposer, rows: np.ndarray) -> list[Candidates]:
        return list(proposer.candidates(self.X[rows], [self.hints[row] for row in rows]))

    def suggest(self, fitted: Fitted, rows: np.ndarray) -> list[CodeSuggestion]:
        chances = (each.chances(fitted.weights) for each in self.candidates(fitted.proposer, rows))
        decided = (decide_set(fitted.proposer, fitted.habits, each) for each in chances)
        return [recalibrated(suggestion, fitted.calibration) for suggestion in decided]

    def fit(self, rows: np.ndarray, folds: int = training.FOLDS, progress: Progress = silent) -> Fitted:
        """The shared weights are learned from each fold's candidates, as scorers of the other folds see them."""
        groups, answers = self.groups[rows], [self.answers[row] for row in rows]
        fold_of = assign_folds(groups, folds) if len(np.unique(groups)) > 1 else np.full(len(rows), -1)
        steps, truths = fold_of.max() + 2, [codes_of(answer) for answer in answers]
        proposers = []
        candidates: dict[int, Candidates] = {}
        for fold in range(fold_of.max() + 1):
            progress(fold, steps)
            proposers.append(self.proposer(rows[fold_of != fold]))
            places = np.flatnonzero(fold_of == fold)
            candidates |= dict(
                zip(places.tolist(), self.candidates(proposers[-1], rows[places]), strict=True)
            )

        def weights_of(places: Sequence[int]) -> np.ndarray:
            return fit_weights([candidates[place] for place in places], [truths[place] for place in places])

        tested = sorted(candidates)
        others = [[place for place in tested if fold_of[place] != fold] for fold in range(len(proposers))]
        weights = [weights_of(places) for places in others]
        chances: list[Chances] = [candidates[place].chances(weights[fold_of[place]]) for place in tested]

        def habits_of(places: Sequence[int]) -> Habits:
            return learn_habits([chances[place] for place in places], [truths[place] for place in places])

        habits = [habits_of(places) for places in others]
        suggestions = [
            decide_set(proposers[fold_of[place]], habits[fold_of[place]], chances[place]) for place in tested
        ]
        calibration = calibrate(suggestions, answers[: len(tested)], self.starter.scheme)
        suggestions = [recalibrated(suggestion, calibration) for suggestion in suggestions]
        return Fitted(
            self.proposer(rows), weights_of(tested), habits_of(tested), calibration, chances, suggestions
        )


def train(
    documents: Sequence[Document],
    answers: Sequence[str],
    scheme: Scheme,
    *,
    method: str = "default",
    word_lists: WordLists | None = None,
    groups: Groups | None = None,
    progress: Progress = silent,
) -> training.Trained:
    """As `classifier.codes.train`. The paper's learner knows one code a report, and learns the main ones."""
    if method != "default":
        return _of_main_codes(documents, answers, scheme, method, groups, progress)
    corpus = prepare(documents, [main_code(answer) for answer in answers], scheme, groups)
    if len(np.unique(corpus.groups)) < 2:
        raise TooLittleData(
            _("Training needs at least two coded reports that differ, from different patients.")
        )
    given = [answers[row] for row in corpus.rows]
    read = ReadReports.of(corpus.documents, given, corpus.groups, scheme, word_lists, progress)
    fitted = read.fit(np.arange(len(corpus)), progress=progress)
    coder = _coder(read, fitted, corpus.documents)
    held_out = {}
    for axis, codes in coder.codes.items():
        columns, probabilities = numbered(codes), coder.in_columns(axis, fitted.chances)
        probabilities.data[probabilities.data < LEAST_KEPT] = 0
        probabilities.eliminate_zeros()
        main = np.array([columns[scheme.parts(code)[axis]] for code in corpus.codes], np.int32)
        held_out[axis] = HeldOut(main, probabilities)
    out_of_fold: list[CodeSuggestion | None] = [None] * len(documents)
    miscoded: list[float | None] = [None] * len(documents)
    for row, answer, suggestion, chances in zip(
        corpus.rows, read.answers, fitted.suggestions, fitted.chances, strict=True
    ):
        out_of_fold[row], miscoded[row] = suggestion, _suspicion(answer, suggestion, chances, fitted.proposer)
    scores = score_sets(fitted.suggestions, read.answers, scheme)
    scores |= {
        "folds": min(training.FOLDS, len(np.unique(corpus.groups))),
        "too_short": len(documents) - len(corpus),
    }
    return training.Trained(Model(coder, held_out), out_of_fold, miscoded, scores)


def _of_main_codes(
    documents: Sequence[Document],
    answers: Sequence[str],
    scheme: Scheme,
    method: str,
    groups: Groups | None,
    progress: Progress,
) -> training.Trained:
    main = [main_code(answer) for answer in answers]
    trained = training.train(documents, main, scheme, method=method, groups=groups, progress=progress)
    tested = [(each, answer) for each, answer in zip(trained.out_of_fold, answers, strict=True) if each]
    scores = trained.scores | score_sets(
        [each for each, _answer in tested], [answer for _each, answer in tested], scheme
    )
    # It would propose to replace all of a report's codes by one.
    return replace(trained, miscoded=[None] * len(documents), scores=scores)


def _coder(read: ReadReports, fitted: Fitted, documents: Sequence[Document]) -> SetCoder:
    """It keeps only the terms that it uses."""
    scheme, proposer = read.starter.scheme, fitted.proposer
    weights, biases, centroids, rarity = proposer.scorers
    used = np.flatnonzero(rarity)
    scorers = Scorers(weights[used], biases, centroids[used], rarity[used])
    under = {
        axis: dict(Counter(node for answer in read.answers for node in nodes_over(scheme, axis, answer)))
        for axis in scheme.axes
    }
    # A report stands once for each of its codes.
    rows = [row for row, answer in enumerate(read.answers) for _code in codes_of(answer)]
    parts = [scheme.parts(code) for answer in read.answers for code in codes_of(answer)]
    nodes = {axis: [each[axis] for each in parts] for axis in scheme.axes}
    words, counts = learn_words([document.text for document in documents])
    shared = np.flatnonzero(np.bincount(counts.indices, minlength=len(words)) > 1)
    words, counts = [words[column] for column in shared], counts[:, shared][rows]
    typical = typical_words(
        [documents[row] for row in rows], words, counts, nodes, scheme, read.starter.word_lists
    )
    return SetCoder(
        read.starter,
        [read.terms[column] for column in used],
        Proposer(scheme, proposer.codes, proposer.counts, scorers),
        fitted.weights,
        fitted.habits,
        fitted.calibration,
        under,
        typical,
    )


def _suspicion(answer: str, suggestion: CodeSuggestion, chances: Chances, proposer: Proposer) -> float | None:
    """That a likely code is missing, or that a familiar one is unlikely. Both at once rank highest."""
    given = codes_of(answer)
    missing = max((chances[code] for code in suggestion.codes if code not in given), default=0)
    surplus = 0.0
    for code in set(given) - set(suggestion.codes):
        others = int(proposer.counts[proposer.columns[code]]) - 1
        surplus = max(surplus, (1 - chances.get(code, 0)) * others / (others + _FAMILIAR))
    strongest = max(missing, surplus)
    return round((2 * strongest + min(missing, surplus)) / 3, 5) if strongest > 0.5 else None
