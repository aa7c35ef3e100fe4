"""The rules of coding. An answer is one whole code, or blank for a report that cannot be coded."""

from collections.abc import Iterable, Mapping, Sequence
from statistics import multimode
from typing import Any

from django import forms
from django.db.models import Q
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy, ngettext_lazy, pgettext_lazy

from annotator.models import Report, Study
from annotator.tasks.base import Task, Words
from annotator.tasks.codes import CODES
from annotator.tasks.codes.agreement import CodeAgreement
from annotator.tasks.codes.api import CodeApi
from annotator.tasks.codes.evaluation.cli import CodeEvaluation
from annotator.tasks.codes.export import CodeExport
from annotator.tasks.codes.learner import CodeLearner
from annotator.tasks.codes.pages import CodePages
from annotator.tasks.codes.scheme.actions import grow_scheme, store_scheme
from annotator.tasks.codes.scheme.built_in import BUILT_IN, DEFAULT
from annotator.tasks.codes.scheme.queries import scheme_of
from classifier.agreement.consensus import code_dispute, majority_code


class Codes(Task):
    name = CODES
    key = "code"
    route = "code"
    words = Words(
        label=gettext_lazy("Coding"),
        verb=pgettext_lazy("verb", "Code"),
        answers=gettext_lazy("Codes"),
        answer=gettext_lazy("Code"),
        heading=gettext_lazy("Coding"),
        question=gettext_lazy("Which code fits each report?"),
        nothing_to_do=gettext_lazy("Nothing to code"),
        to_do=ngettext_lazy("Code {count:,} report", "Code {count:,} reports", "count"),
    )
    blank = ""
    column = "code"

    learner = CodeLearner()
    agreement = CodeAgreement()
    export = CodeExport(key)
    pages = CodePages()
    api = CodeApi()
    evaluation = CodeEvaluation()

    def check(self, study: Study, report: Report, given: str | None) -> str:
        """None says that there is no code. An empty text is more likely a slip, and is refused."""
        return "" if given is None else scheme_of(study).check(given)

    def majority(self, answers: Sequence[str]) -> str | None:
        return majority_code(answers)

    def dispute(self, answers: Sequence[str]) -> float:
        return code_dispute(answers)

    def common_ground(self, answers: Sequence[str]) -> str:
        """The commonest code, even if it has no majority. A tie starts unchosen."""
        commonest = multimode(answers)
        return commonest[0] if len(commonest) == 1 else ""

    def changed_elsewhere(self, stored: str) -> str:
        if not stored:
            return _("This answer was changed to no code in another window. Choose again to replace it.")
        message = _("This answer was changed to {code} in another window. Choose again to replace it.")
        return message.format(code=stored)

    def study_fields(self) -> dict[str, forms.Field]:
        scheme = forms.ChoiceField(
            label=_("Code scheme"),
            choices=[(name, each.label) for name, each in BUILT_IN.items()],
            required=False,
            help_text=_("You can import your own scheme later, or change this until a code has been given."),
        )
        return {"scheme": scheme}

    def set_up(self, study: Study, chosen: Mapping[str, Any]) -> None:
        if chosen.get("scheme") not in (None, "", DEFAULT):
            store_scheme(study=study, scheme=BUILT_IN[chosen["scheme"]].load())

    def take_note(self, study: Study, answers: Iterable[tuple[int, str]]) -> None:
        grow_scheme(study=study, coded=answers)

    def matching(self, study: Study, typed: str) -> Q:
        """For ACR, each side of the dot is a start: "05" is any code of the nipple, and "0.3" any breast tumour."""
        if not scheme_of(study).is_acr:
            return super().matching(study, typed)
        anatomy, _dot, pathology = typed.replace("x", "").partition(".")
        return Q(code__startswith=anatomy.strip(), code__contains=f".{pathology.strip()}")
