"""Codes in exported tables and records."""

from collections.abc import Mapping
from typing import Any

from annotator.formats.answer_cells import NOTHING
from annotator.formats.record import Answer
from annotator.formats.tables import wide
from annotator.models import Reference, State, Study
from annotator.tasks.codes import CODES
from annotator.tasks.codes.scheme.queries import scheme_of
from annotator.tasks.codes.several.queries import takes_several
from annotator.tasks.parts import Export
from classifier.code_lists import answer_of, apart, main_code, other_codes, readable
from classifier.codes import CodeSuggestion
from classifier.document import Document


def _cell(keyed: Mapping[str, Any]) -> str:
    """All the codes of an answer, whether it is as stored or as in a record."""
    return readable(answer_of([keyed["code"], *keyed.get("other_codes", ())]))


class CodeExport(Export):
    columns = ("code", "code_as_typed", "other_codes", "code_suggested")
    last_columns = ("code_independent",)
    report_columns = ("reference_code", "reference_source", "model_code", "model_confidence")

    def as_recorded(self, answer: Answer) -> Answer:
        answer.counted_codes = len(other_codes(answer.value))
        answer.other_codes = [*other_codes(answer.value), *answer.other_codes]
        answer.value = main_code(answer.value)
        for name in answer.extra.keys() & {"independent", "suggested"}:
            answer.extra[name] = apart(answer.extra[name])
        return answer

    def rows(self, answer: Answer, document: Document) -> list[dict[str, Any]]:
        now = {"code": answer.value, "other_codes": answer.other_codes[: answer.counted_codes]}
        counted = answer.extra.get("independent", {"state": answer.state, **now})
        row = {
            "code": answer.value,
            "code_as_typed": answer.code_as_typed,
            "other_codes": ", ".join(answer.other_codes),
            "code_suggested": _cell(answer.extra["suggested"])
            if "code" in answer.extra.get("suggested", ())
            else None,
            "code_independent": _cell(counted) if counted["state"] == State.SUBMITTED else None,
        }
        return [row]

    def report_cells(self, reference: Reference | None, suggested: Mapping[str, Any]) -> list[Any]:
        settled = [readable(reference.code), reference.source] if reference else [None, None]
        return [*settled, readable(suggested.get("code", "")) or None, suggested.get("confidence")]

    def suggestions(self, suggested: Mapping[str, Any]) -> dict[str, Any]:
        return CodeSuggestion.from_json(dict(suggested)).to_record()

    def record_fields(self, study: Study) -> dict[str, Any]:
        scheme = scheme_of(study)
        return {
            "plain_codes": not scheme.is_acr,
            "icd10_codes": scheme.is_icd10,
            "several_codes": takes_several(study),
        }

    def variables(self, study: Study) -> dict[str, wide.Variable]:
        if (
            not study.annotations.filter(task=CODES).exists()
            and not study.versions.filter(task=CODES, number__gt=0).exists()
        ):
            return {}
        scheme = scheme_of(study)
        kind = "acr" if scheme.is_acr else "icd10" if scheme.is_icd10 else "plain"
        values = f'A code, with any others after it parted by ";", or {NOTHING} if the report cannot be coded'
        options = f"{kind}|{wide.SEVERAL_CODES}" if takes_several(study) else kind
        return {self.key: wide.Variable(wide.CODE, wide.CODE, values, options=options)}

    def variable_cells(self, given: Mapping[str, Any]) -> dict[str, Any]:
        codes = [main_code(given[self.key]), *other_codes(given[self.key]), *given.get("other_codes", ())]
        return {self.key: "; ".join(dict.fromkeys(codes)) or NOTHING}
