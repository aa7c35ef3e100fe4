"""The lexicon's files agree with themselves, with ICD-10-CM and with the ACR outline."""

import re
from collections import Counter, defaultdict
from itertools import combinations

import pytest
import simple_icd_10_cm

from classifier.codes import Scheme
from classifier.languages import LANGUAGES
from classifier.lexicon.concept import ANATOMY, EXAMINATIONS, QUALITIES
from classifier.lexicon.files import concepts_folder, installed_lexicon, regions, terms_folder

pytestmark = pytest.mark.one_database

every_language = pytest.mark.parametrize("language", LANGUAGES)


@pytest.fixture(scope="module")
def lexicon():
    return installed_lexicon()


def assert_none(faults):
    faults = list(faults)
    assert not faults, "\n".join(map(str, faults))


def names_by_region():
    return {
        region: [name for named in by_role.values() for name in named]
        for region, by_role in regions(concepts_folder())
    }


def test_each_concept_is_defined_once_under_a_plain_name():
    counts = Counter(name for names in names_by_region().values() for name in names)
    assert_none(name for name, count in counts.items() if count > 1 or not re.fullmatch(r"[a-z0-9_]+", name))


@every_language
def test_each_concept_has_terms_in_the_file_of_its_region(language):
    termed = {
        region: {name for name in terms if terms[name]} for region, terms in regions(terms_folder(language))
    }
    assert termed == {region: set(names) for region, names in names_by_region().items()}


def test_relations_join_concepts_of_fitting_roles(lexicon):
    def faults(concept):
        is_anatomy = concept.role == ANATOMY
        if any(lexicon[name].role != ANATOMY for name in concept.site + concept.part_of):
            yield "a site or a whole is not anatomy"
        if any((lexicon[name].role == ANATOMY) != is_anatomy for name in concept.kind_of + concept.any):
            yield "anatomy is a kind of a finding, or the reverse"
        if is_anatomy and (concept.site or concept.signs or concept.urgency or concept.icd10 or concept.any):
            yield "anatomy has a finding's field"
        if concept.part_of and not is_anatomy:
            yield "only anatomy has part_of"
        if (concept.any or concept.from_mm) and not concept.site:
            yield "any and from_mm need a site"
        if concept.is_finding and not lexicon.urgency(concept.name):
            yield "it has no urgency, and inherits none"
        if concept.role in (QUALITIES, EXAMINATIONS) and lexicon.urgency(concept.name):
            yield "only a finding has an urgency"

    assert_none(f"{concept.name}: {fault}" for concept in lexicon for fault in faults(concept))


def test_nothing_is_a_kind_or_a_part_of_itself(lexicon):
    assert_none(
        concept.name
        for concept in lexicon
        if any(
            lexicon.is_a(above, concept.name) for above in concept.kind_of + concept.part_of + concept.any[:1]
        )
    )


def test_a_finding_at_a_site_amounts_to_one_concept(lexicon):
    claims = defaultdict(list)
    for concept in lexicon:
        for general in concept.any:
            for site in concept.site:
                claims[general, site].append(concept.name)
    assert_none(claim for claim in claims.items() if len(claim[1]) > 1)


def test_icd10_codes_exist(lexicon):
    assert_none(
        f"{each.name}: {each.icd10}"
        for each in lexicon
        if each.icd10 and not simple_icd_10_cm.is_valid_item(each.icd10)
    )


def test_acr_digits_are_those_that_the_outline_vouches_for(lexicon):
    outline = Scheme.acr()

    def is_vouched_for(concept):
        if concept.role == ANATOMY:
            return outline.title("anatomy", concept.acr)
        areas = lexicon.areas(concept.name) or "0123456789"
        nodes = []
        for entry in concept.acr.split():
            area, _, digits = entry.rpartition("x.")
            nodes += [each + digits for each in area or areas]
        return all(outline.title("pathology", node) for node in nodes)

    assert_none(f"{each.name}: {each.acr}" for each in lexicon if each.acr and not is_vouched_for(each))


@every_language
def test_each_term_is_found_whole_as_its_concept(lexicon, language):
    finder = lexicon.finder(language)

    def is_found(name, term):
        found = finder.find(term)
        return len(found) == 1 and name in found[0].concepts

    terms = ((each.name, term) for each in lexicon for term in lexicon.terms(each.name, language))
    assert_none(f"{name}: {term}" for name, term in terms if not is_found(name, term))


@every_language
def test_a_term_has_two_meanings_only_in_different_regions(lexicon, language):
    """The report's region tells them apart, and a meaning that may be anywhere is taken where none fits."""
    finder, clashes = lexicon.finder(language), set()
    for concept in lexicon:
        for term in lexicon.terms(concept.name, language):
            for found in finder.find(term):
                for one, other in combinations(found.concepts, 2):
                    first, second = lexicon.areas(one), lexicon.areas(other)
                    if first & second or first == second:
                        clashes.add(f"{term}: {one} and {other}")
    assert_none(sorted(clashes))
