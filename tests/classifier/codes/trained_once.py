"""Many tests of pages begin with the same coder. Training is seeded, so the first result serves them all."""

import json
from unittest import mock

from classifier.codes import train

_results = {}


def _train_once(documents, codes, scheme, *, method, learner, groups, progress):
    texts = [document.text for document in documents]
    key = json.dumps([texts, list(codes), scheme.to_json(), method, [str(group) for group in groups]])
    key = key, learner and learner.word_lists
    if key not in _results:
        _results[key] = train(
            documents, codes, scheme, method=method, learner=learner, groups=groups, progress=progress
        )
    return _results[key]


# A decorator for a function that sets a test up. The test's own trainings are real.
trained_once = mock.patch("classifier.codes.train", _train_once)
