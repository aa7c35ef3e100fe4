"""What model files say of some reports: python model_answers.py REPORTS.json MODEL.npz ...

It runs on whichever `classifier` is on the path, an old or an altered one too, so it uses only public names.
"""

import json
import sys
from pathlib import Path

from classifier import codes, links
from classifier.document import Document, Sentence


def documents_of(reports):
    return [
        Document(report["text"], tuple(Sentence(*each) for each in report["sentences"]), report["language"])
        for report in reports
    ]


def answers(name, data, documents):
    """A list of numbers, codes and places for each report. `name` begins with the model's task."""
    if name.startswith("links"):
        return [list(pairs.values()) for pairs in links.load_model(data).probabilities(documents)]
    coder = codes.load_coder(data)
    found = []
    for document, suggestion in zip(documents, coder.suggest(documents), strict=True):
        if suggestion is None:
            found.append([])
        else:
            marked = [start for start, _ in coder.evidence(document, suggestion.code)]
            found.append([suggestion.code, suggestion.confidence, *marked])
    return found


if __name__ == "__main__":
    reports, *models = map(Path, sys.argv[1:])
    documents = documents_of(json.loads(reports.read_bytes()))
    print(json.dumps({file.stem: answers(file.stem, file.read_bytes(), documents) for file in models}))
