"""Cross-validates a coder of several codes."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np

from classifier.code_lists import check_answer, codes_of, main_code
from classifier.codes.evaluation import FOLDS, plan_folds
from classifier.codes.scheme import Scheme
from classifier.codes.several.measures import by_code, score_sets
from classifier.codes.several.training import ReadReports
from classifier.codes.suggestion import CodeSuggestion
from classifier.codes.training import fit
from classifier.document import Document
from classifier.progress import Progress, silent
from classifier.word_lists import WordLists


def evaluate(
    documents: Sequence[Document],
    answers: Sequence[str],
    scheme: Scheme,
    *,
    method: str = "default",
    word_lists: WordLists | None = None,
    folds: int | Sequence[Hashable | None] = FOLDS,
    groups: Sequence[Hashable | None] | None = None,
    scored: Sequence[bool] | None = None,
    progress: Progress = silent,
) -> dict[str, Any]:
    """As `classifier.codes.evaluate`, with the scores of `measures.score_sets`. All is learned within each fold."""
    kept, together, splits, moved = plan_folds(documents, folds, groups, scored)
    left_out = len(documents) - len(kept)
    documents, answers = [documents[i] for i in kept], [check_answer(scheme, answers[i]) for i in kept]
    read = (
        ReadReports.of(documents, answers, together, scheme, word_lists, progress)
        if method == "default"
        else None
    )

    def suggest(train: np.ndarray, test: np.ndarray) -> list[CodeSuggestion]:
        if read:
            return read.suggest(read.fit(train), test)
        main = [main_code(answers[i]) for i in train]
        coder = fit([documents[i] for i in train], main, scheme, method=method, groups=together[train])
        return [each for each in coder.suggest([documents[i] for i in test]) if each]

    given: list[CodeSuggestion] = []
    for done, (train, test) in enumerate(splits):
        progress(done, len(splits))
        given += suggest(train, test)
    truth = [answers[i] for _train, test in splits for i in test]
    scores = score_sets(given, truth, scheme)
    return {
        **scores,
        **scores["axes"],
        "method": method,
        "axes": list(scheme.axes),
        "reports": len(documents),
        "tested": len(truth),
        "too_short": left_out,
        "folds": len(splits),
        "moved": moved,
        "by_code": by_code([set(each.codes) for each in given], [set(codes_of(answer)) for answer in truth]),
    }
