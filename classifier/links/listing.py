"""A conclusion may list several things. Each has its own best finding, however little that has of the whole."""

from collections.abc import Sequence

import numpy as np

from classifier.links.knowledge import Knowledge, Names
from classifier.links.similarity import against_best_finding, overlaps
from classifier.links.statements import Statement
from classifier.links.wording import Columns, Wording

_MOST_ITEMS = 20


def item_columns(
    report: Wording, sentences: Sequence[Statement], parts: Sequence[Names], known: Knowledge
) -> Columns:
    """`parts` are those of the body that each sentence speaks of."""
    listed = [_items(sentences[index], known) for index in report.conclusions]
    items = [item for each in listed for item in each]
    findings = [sentences[index] for index in report.findings]
    seen = [known.broader(finding.affirmed) for finding in findings]
    places = [known.broader(parts[index]) for index in report.findings]
    is_named = overlaps(seen, items) > 0
    has_sign = overlaps(seen, [known.signs(item) for item in items]) > 0
    is_ill = np.array([not finding.is_normal for finding in findings])[:, None]
    is_at_site = is_ill & (overlaps(places, [known.placed(known.sites(item)) for item in items]) > 0)
    support = 2.0 * is_named + has_sign + is_at_site
    sizes = np.array([len(each) for each in listed])
    of_items = {
        "best_for_item": against_best_finding(support) ** 2,
        "alone_names_item": is_named & (is_named.sum(axis=0) == 1),
        "names_item_at_site": is_named & is_at_site,
        "sign_at_site_of_item": has_sign & is_at_site,
    }
    firsts = np.cumsum(sizes) - sizes
    columns = {name: np.maximum.reduceat(values, firsts, axis=1) for name, values in of_items.items()}
    return columns | {"items": np.log(sizes), "best_in_list": columns["best_for_item"] * np.log(sizes)}


def remainder_columns(report: Wording, sentences: Sequence[Statement]) -> Columns:
    """What a conclusion says beyond the finding that is most like it. One that repeats a finding needs no other."""
    findings = [sentences[index] for index in report.findings]
    conclusions = [sentences[index] for index in report.conclusions]
    grams = [finding.grams for finding in findings]
    closest = overlaps(grams, [conclusion.grams for conclusion in conclusions]).argmax(axis=0)
    pairs = [(conclusion, findings[place]) for conclusion, place in zip(conclusions, closest, strict=True)]
    other_grams = [conclusion.grams - finding.grams for conclusion, finding in pairs]
    other_terms = [conclusion.substance - finding.substance for conclusion, finding in pairs]
    sizes = np.array([len(conclusion.grams) + 1 for conclusion in conclusions])
    return {
        "remainder": np.array([len(each) for each in other_grams]) / sizes,
        "grams_of_remainder": np.sqrt(overlaps(grams, other_grams) / sizes),
        "terms_of_remainder": np.log1p(overlaps([finding.substance for finding in findings], other_terms)),
    }


def _items(conclusion: Statement, known: Knowledge) -> list[Names]:
    """Its narrowest findings, each alone in a set. With none, it has one empty item."""
    alone = [frozenset({name}) for name in sorted(conclusion.abnormal)]
    implied = frozenset().union(*(known.broader(item) - item for item in alone))
    return [item for item in alone if not item <= implied][:_MOST_ITEMS] or [frozenset()]
