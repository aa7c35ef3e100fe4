import csv

import pytest

from classifier.text import birads
from tests.shared import shared_file


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("IMPRESSION: BI-RADS 2.", "2"),
        ("ASSESSMENT: BIRADS Category: 4b - suspicious", "4B"),
        ("IMPRESSION: ACR BI-RADS® final assessment category 4 C.", "4C"),
        ("IMPRESSION: BI-RADS4A", "4A"),
        ("IMPRESSION: BI-RADS 4 a biopsy is advised.", "4"),
        ("Beurteilung: BI-RADS IVa rechts.", "4A"),
        ("CONCLUSIÓN: BI-RADS O (según la ACR).", "0"),
        ("IMPRESSION:\nRight: BI-RADS 4A.\nLeft: BI-RADS 4C.", "4C"),
        ("IMPRESSION: Right BI-RADS 5. Left BI-RADS 1.", "5"),
        ("IMPRESSION: Right BI-RADS 0. Left BI-RADS 2.", "0"),
        ("Beurteilung: BI-RADS rechts 2, links 4.", "4"),
        ("Beurteilung: BI-RADS 2/3.", "3"),
        ("IMPRESSION: BI-RADS 2, left 5 mm cyst.", "2"),
        ("HISTORY: BI-RADS 4 last year.\nIMPRESSION: BI-RADS 2.", "2"),
        ("HISTORY: BI-RADS 3 follow-up.\nIMPRESSION: Stable.", None),
        ("IMPRESSION: Previously BI-RADS 3, now BI-RADS 2.", "2"),
        ("IMPRESSION: BI-RADS 0.\nADDENDUM: Priors arrived. BI-RADS 1.", "1"),
        ("FINDINGS: BI-RADS density 3.\nIMPRESSION: Normal.", None),
        ("FINDINGS: BI-RADS category C, 2 cysts. BI-RADS 5th edition.", None),
        ("IMPRESSION: BI-RADS 2.\n" + "".join(f"BI-RADS {n}: key\n" for n in range(7)), "2"),
        ("Conclusion : Examen classé ACR 2 à droite et ACR 3 à gauche.", "3"),
        ("Befund: Dichte ACR 3, kein Herd.", None),
        ("IMPRESSION: LI-RADS 5. PI-RADS 4.", None),
    ],
)
def test_the_category_is_this_studys_higher_side(text, expected):
    assert birads(text) == expected


def test_the_published_categories_of_the_spanish_reports_are_found():
    with shared_file("reports/mammography_es.csv").open(encoding="utf-8", newline="") as file:
        rows = list(csv.DictReader(file))
    wrong = [row["id"] for row in rows if (birads(row["text"]) or "-")[0] != row["birads"]]
    # In these the published column holds an earlier study's category.
    assert wrong == ["mamo-1079", "mamo-1111", "mamo-1138", "mamo-3834"]
