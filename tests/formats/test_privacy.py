import pytest

from annotator.formats.privacy import identifying_text, mask_text


@pytest.mark.parametrize(
    ("text", "masked"),
    [
        ("Patient: EXAMPLE, Testa DOB: 01/02/1950", "Patient: XXXXXXX, XXXXX DOB: XX/XX/XXXX"),
        ("MRN: 0077123\nClear.", "MRN: XXXXXXX\nClear."),
        ("Told Mrs. Example today.", "Told Mrs. XXXXXXX today."),
        ("Paziente nata il 2.1.1950.", "Paziente nata il X.X.XXXX."),
        ("Call (555) 555-0100 or a@example.org.", "Call (XXX) XXX-XXXX or X@XXXXXXX.XXX."),
    ],
)
def test_masks_keep_the_length_and_leave_nothing_to_warn_of(text, masked):
    assert identifying_text(text)
    assert mask_text(text) == masked
    assert not identifying_text(masked)


@pytest.mark.parametrize(
    "text",
    [
        "Patient: 45-year-old with cough.",
        "MR Brain of 01/02/2024: 12 x 10-15 mm at L4-5.",
        "The patient is stable.",
    ],
)
def test_ordinary_text_is_left_alone(text):
    assert mask_text(text) == text
