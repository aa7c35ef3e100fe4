"""The words by which a study's reports are read: the installed ones, and the terms that its leads have added."""

from annotator.models import Study
from classifier.caches import remember
from classifier.lexicon.additions import Addition, extended
from classifier.word_lists import WordLists, installed

SETTING = "terms"


def added_terms(study: Study) -> tuple[Addition, ...]:
    return tuple(Addition(**each) for each in study.settings.get(SETTING, ()))


def word_lists_of(study: Study) -> WordLists:
    additions = added_terms(study)
    return _with(additions) if additions else installed()


@remember()
def _with(additions: tuple[Addition, ...]) -> WordLists:
    return installed().with_lexicon(extended(installed().lexicon, additions))
