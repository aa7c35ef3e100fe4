"""Knowing a note again in a later check, so that its review is kept though its words have changed."""

from classifier.checks.kinds import BIRADS, CRITICAL, OMISSIONS, URGENCY, Note
from classifier.checks.messages import quotes_in, sentence_of
from classifier.checks.wording import plain


def is_same_note(earlier: Note, later: Note) -> bool:
    """Whether someone who has reviewed the earlier note has nothing new to see in the later one."""
    if earlier.kind in OMISSIONS and later.kind in OMISSIONS:
        is_no_graver = URGENCY[later.kind] >= URGENCY[earlier.kind]
        return earlier.finding == later.finding and is_no_graver and _names_nothing_new(earlier, later)
    if earlier.kind != later.kind or earlier.conclusion != later.conclusion:
        return False
    if later.kind == BIRADS:
        return earlier.finding == later.finding and sentence_of(earlier.message) == sentence_of(later.message)
    # A conclusion gets one note of each kind, whichever finding is held against it.
    return later.conclusion is not None or earlier.finding == later.finding


def _names_nothing_new(earlier: Note, later: Note) -> bool:
    """Each lesion was quoted before, in fewer or more words. Only critical notes quote all that they are about."""
    if earlier.kind == later.kind != CRITICAL:
        return True
    unused = [plain(quote) for quote in quotes_in(earlier.message)]
    for quote in map(plain, quotes_in(later.message)):
        before = next((each for each in unused if each in quote or quote in each), None)
        if before is None:
            return False
        unused.remove(before)
    return True
