import pytest

from annotator.models import ModelVersion
from tests.factories import answer, make_sample


@pytest.fixture
def blind(study, reports, reader, colleague):
    """An open blind sample that both have finished. They differ on its last report only: F is 0.8."""
    sample = make_sample(study, reports, [reader, colleague], blind=True, held_out=True)
    theirs = [[(0, 3), (2, 4)], [(0, 3), (2, 4)], [(0, 3), (2, 4)], [(1, 3)]]
    for report, links in zip(reports, theirs, strict=True):
        answer(reader, report, links=[(0, 3), (2, 4)])
        answer(colleague, report, links=links)
    return sample


@pytest.fixture
def trained(study):
    """A link model in use, whose suggestions each test stores itself."""
    study.versions.filter(task="links").update(in_use=False)
    return ModelVersion.objects.create(study=study, task="links", number=1, source="trained", in_use=True)
