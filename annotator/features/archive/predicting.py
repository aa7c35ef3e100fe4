"""What a model says of an archive's reports. It needs no Django, so that further processes can share the work."""

import json
from dataclasses import dataclass
from typing import Any, NamedTuple

from annotator.formats.quick_json import as_json
from classifier import codes, questions
from classifier.document import CONCLUSION, Document, Sentence

_SECTION = Sentence._fields.index("section")

Text = tuple[str, str, str]
"""A report's text, its language, and its sentences as JSON."""


class Said(NamedTuple):
    code: str = ""
    confidence: float = 0.0
    data: str = "{}"


def _documents(texts: list[Text], *, only_conclusions: bool = False) -> list[Document]:
    # One call parses all the splits.
    splits = json.loads("[" + ",".join(sentences for _text, _language, sentences in texts) + "]")
    documents = []
    for (text, language, _unparsed), sentences in zip(texts, splits, strict=True):
        heeded = [
            Sentence(*each) for each in sentences if not only_conclusions or each[_SECTION] == CONCLUSION
        ]
        documents.append(Document(text, tuple(heeded), language))
    return documents


@dataclass
class Coding:
    """Another process is sent the model's `file`, since an open model holds caches."""

    model: codes.Model
    file: bytes
    several: bool

    def __call__(self, texts: list[Text]) -> list[Said]:
        # Of a report's sentences, coders of one code heed only the conclusions.
        answers = codes.suggest_in_parallel(self.model, _documents(texts, only_conclusions=not self.several))
        return [
            Said(each.code, each.confidence, as_json(each.to_json())) if each else Said() for each in answers
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        return _open_coding, (self.file, self.several)


def _open_coding(file: bytes, several: bool) -> Coding:
    return Coding(codes.load_coder(file), file, several)


@dataclass
class Answering:
    """`model` is that of `file`, fitted to the study's form."""

    model: questions.QuestionModel
    file: bytes

    def __call__(self, texts: list[Text]) -> list[Said]:
        found = self.model.suggest(_documents(texts))
        return [
            Said("", each.confidence, as_json(each.to_json())) if each.answers else Said() for each in found
        ]

    def __reduce__(self) -> tuple[Any, ...]:
        return _open_answering, (self.file, self.model.form.to_json())


def _open_answering(file: bytes, form: Any) -> Answering:
    return Answering(questions.load_model(file).for_form(questions.Form.from_json(form)), file)
