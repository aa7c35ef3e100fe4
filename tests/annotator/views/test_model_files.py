"""Damaged model files, as people meet them."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from annotator.actions import versions
from annotator.queries.learning import _stored
from classifier.errors import InputError
from classifier.modelfile import with_training_texts
from tests.factories import client_of
from tests.operating.site import ROOT

every_file = pytest.mark.parametrize("task", ["links", "codes"])


def sound_file(task):
    return (ROOT / f"tests/fixtures/format-1/{task}-paper.npz").read_bytes()


@every_file
def test_an_upload_with_damaged_training_texts_is_refused(lead, task):
    data = bytearray(with_training_texts(sound_file(task), ["ab"]))
    data[data.index(b"trained_on.npy") + 145] ^= 1
    file = SimpleUploadedFile("model.npz", bytes(data))
    response = client_of(lead).post(f"/s/breast/models/{task}/import/", {"file": file})
    assert response.status_code == 400 and "damaged" in response.text
    assert lead.study.versions.filter(task=task).count() == 1


@every_file
def test_a_damaged_stored_file_is_named_and_can_be_imported_again(study, lead, reports, task):
    def imported():
        return versions.import_model(study=study, task=task, data=sound_file(task), remark="From a file")

    version, page = imported(), f"/s/breast/reports/{reports[0].pk}/"
    versions.use_version(version=version)
    version.pieces.update(data=sound_file(task)[:-1] + b"x")
    _stored.cache_clear()
    assert f"The stored file of {version} is damaged" in client_of(lead).get(page).text
    with pytest.raises(InputError, match="damaged"):
        versions.use_version(version=version)
    versions.use_version(version=imported())
    assert client_of(lead).get(page).status_code == 200
