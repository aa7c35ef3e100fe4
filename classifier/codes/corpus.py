"""Coded reports made ready to learn from, or to score on."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from classifier.codes.scheme import Scheme, too_short
from classifier.document import Document
from classifier.errors import InputError, TooLittleData
from classifier.folds import group_reports
from classifier.translation import gettext as _

Groups = Sequence[Hashable | None] | np.ndarray


@dataclass(frozen=True, slots=True)
class Corpus:
    """The reports that are long enough. `rows` are their places among those given."""

    scheme: Scheme
    rows: list[int]
    documents: list[Document]
    codes: list[str]
    groups: np.ndarray

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, places: np.ndarray) -> "Corpus":
        return Corpus(
            scheme=self.scheme,
            rows=[self.rows[place] for place in places],
            documents=[self.documents[place] for place in places],
            codes=[self.codes[place] for place in places],
            groups=self.groups[places],
        )


def prepare(
    documents: Sequence[Document], codes: Sequence[str], scheme: Scheme, groups: Groups | None = None
) -> Corpus:
    """Reports with the same entry in `groups` (a patient), or the same text, will share their folds."""
    if len(codes) != len(documents) or (groups is not None and len(groups) != len(documents)):
        raise InputError(_("Each report needs exactly one code, and one group if there are groups."))
    standard = {code: scheme.check(code) for code in dict.fromkeys(codes)}
    rows = [row for row, document in enumerate(documents) if not too_short(document.text)]
    if not rows:
        raise TooLittleData(_("No coded report has more than four words, so there is nothing to learn from."))
    kept = [documents[row] for row in rows]
    patients = None if groups is None else [groups[row] for row in rows]
    together = group_reports([document.text for document in kept], patients)
    return Corpus(scheme, rows, kept, [standard[codes[row]] for row in rows], together)
