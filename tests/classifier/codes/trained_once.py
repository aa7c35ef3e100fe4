"""Many tests of pages begin with the same coder. Training is seeded, so the first result serves them all."""

import json
from unittest import mock

from classifier.codes import train

_results = {}


def _train_once(documents, codes, scheme, *, method, groups, progress):
    texts = [document.text for document in documents]
    key = json.dumps([texts, list(codes), scheme.to_json(), method, [str(group) for group in groups]])
    if key not in _results:
        _results[key] = train(documents, codes, scheme, method=method, groups=groups, progress=progress)
    return _results[key]


# A decorator for a function that sets a test up. The test's own trainings are real.
trained_once = mock.patch("classifier.codes.train", _train_once)
