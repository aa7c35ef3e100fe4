"""In the texts here, what must be masked stands in «guillemets»."""

import datetime
import re
import unicodedata
from pathlib import Path

import pytest

from annotator.formats.privacy import Patient
from tests.formats.in_memory import read
from tests.formats.test_privacy import with_and_without_masks

CASES = Path(__file__).parent / "cases"


@pytest.mark.parametrize(
    ("name", "marked"),
    [
        ("KOWALCZYK^BRUNHILDA", "«Brunhilda» is 74. The «Kowalczyk» family, the «Kowalczyks», «kowalczyk»."),
        ("KOWALCZYK^BRUNHILDA", "«Kowalczyk»'s cyst. «BRUNHILDAKOWALCZYK». «Kowalczyk»_CT.pdf"),
        ("KOWALCZYK^BRUNHILDA", "Seen with «Kowal-\nczyk» and «Brunhilda\nKowalczyk» and «Kowal\u00adczyk»."),
        ("KOWALCZYK^BRUNHILDA", "«B. J. Kowalczyk»; «Kowalczyk, B». Hepatitis B. «Kowalczyk» knows."),
        ("KOWALCZYK^ANNA", "Patient: «Kowalczyk» A 5 mm nodule."),
        ("VANTERPOOL", "RE: «I. Vanterpool»"),
        ("GUTIERREZ^JOSE", "Paciente «José Gutiérrez», 64 años."),
        ("GUTIERREZ^JOSE", unicodedata.normalize("NFD", "Paciente «José Gutiérrez», 64 años.")),
        ("Gutiérrez^José", "«JOSE» y «Gutierrez»."),
        ("Müllner^Jörg", "«Muellner», «Mullner», «Müllners» Knie, «Joerg», «JORG»."),
        ("MUELLNER^JOERG", "«Müllner», «Mullner», «Jörg»."),
        ("MULLNER", "«Müllner» oder «Muellner»."),
        ("STRAUSS", "«Strauß» kam."),
        ("WALESA^LUKASZ^SOEREN", "«Łukasz» «Wałęsa» and «Søren»."),
        ("O'BRIEN-TESTA^ANNE-MARIE", "«O’Brien», «OBrien», «Anne-Marie O'Brien-Testa», «Anne»."),
        ("OBRIEN", "Told «O'Brien»."),
        ("VAN DER EXEMPEL^JAN", "«van der Exempel», «Jan van der Exempel». Struck by a van, der Befund."),
        ("DE LA CRUZ^EVA", "Sra. «de la Cruz». Quiste de la mama."),
        ("DELACRUZ", "Sra. «De la Cruz»."),
        ("LI^WEI", "«Li» was told. Mr «Li». «LI, WEI». LI-RADS 3."),
        ("NG^MEI", "Ms «Ng» has an NG tube. PSA 4 ng/mL."),
        ("LE^THANH", "«Thanh Le». Mme «Le». Le foie est normal."),
        ("WHITE^ALBA", "White matter is normal in Ms «White». The white matter. «WHITE, ALBA». «A. White»."),
        (
            "WHITE^ALBA",
            "«White» was scanned supine. Discussed with «White». «White»'s scan. The «White» family.",
        ),
        ("WHITE^ALBA", "MS WHITE MATTER LESIONS. Periventricular White Matter. Patient: White female."),
        ("SMALL^CARL", "Mr «Small». Small effusion. Mild MR. Small effusion. Hepatitis C. Small nodes."),
        ("SMALL^CARL", "Patient: «Small, Carl»\nSmall left effusion. The heart is small. Size: Small."),
        ("SMALL^CARL", "For «Carl»\nSmall hiatal hernia. Seen with «Carl», small nodes. MR SMALL BOWEL"),
        ("LONG^TESTA", "Long axis 9 mm in Mr. «Long». LONG AXIS. Long-standing. 8 Fr. Long sheath."),
        (
            "BAKER^TESTA",
            "«Baker» has a Baker's cyst, a Baker cyst, kyste de Baker, Baker-Zyste. Told «Baker».",
        ),
        ("SMITH^JOHN", "«Smith» fell. Smith fracture. «John Smith»'s fracture. Smith-Petersen nail."),
        ("MURPHY^JOHN", "Mr «Murphy»: Murphy's sign is absent. Murphy negative. Sonographic Murphy."),
        ("TINEL", "«Tinel» has Tinel's sign, signe de Tinel."),
        ("WEBER", "Frau «Weber»: Weber B, Fraktur nach Weber."),
        ("COSTA^ROSA", "Sig.ra «Costa»: frattura della V costa. Costa integra. La paziente «Rosa Costa»."),
        ("KLEIN^UWE", "Frau «Klein» klagt. Klein und rund. Kleine Zyste, klein. «Klein» wurde informiert."),
        ("HERZ^UWE", "Herr «Herz». Das Herz ist normal. Herz: normal. «Herz, Uwe»."),
        ("PETIT^LUC", "M. «Petit» consulte. Petit épanchement, petit bassin."),
        (
            "DELGADO^ANA",
            "Sr. «Delgado»: intestino delgado. ASAS DE INTESTINO DELGADO. ANA positivo. «Ana» vino.",
        ),
        ("NO^MINJUN", "Mr «No». No effusion. There is no mass. Mild MR. No change. «NO, MINJUN». NO MASS."),
        ("HEAD^TESTA", "CT Head. MR HEAD. HEAD: Normal. Mrs «Head»."),
        ("MAY^TESTA", "May represent scar, as in May 2020. Mrs «May» may go."),
        ("UNKNOWN^PATIENT", "Patient with a mass of unknown cause."),
    ],
)
def test_a_name_is_masked_and_the_medicine_is_not(name, marked):
    text, masked = with_and_without_masks(marked)
    assert Patient([name.split("^")]).mask_copies(text) == masked


@pytest.mark.parametrize(
    ("number", "marked"),
    [
        ("0077123", "«77123», «0077123», «00077123», «H77123», «77-123», «77 123»; not 177123 or 771234."),
        ("MRN55501", "«MRN55501», MRN «55501»."),
        ("123-45-6789", "«123456789», «123 45 6789», «123.45.6789»."),
        ("XMPTST50A41H501X", "CF «xmptst50a41h501x»."),
        ("55", "A 55 mm mass in a patient 55 years old, image 55. Patient ID: «55»."),
        ("2019", "Stable since 2019. ID «2019»."),
        ("4711", "Series 4711. Patient «4711»."),
        ("00123", "«00123» has 123 lesions."),
        ("T12", "Fracture of T12."),
        ("12000", "12000 mGy, 120.00 in all, 0.12000. Ref «12000»."),
        ("120324", "On 12.03.24 and 12/03/24."),
        ("UNKNOWN", "Of unknown cause."),
    ],
)
def test_a_number_is_masked_and_a_measurement_is_not(number, marked):
    text, masked = with_and_without_masks(marked)
    assert Patient(numbers=[number]).mask_copies(text) == masked


@pytest.mark.parametrize(
    "written",
    [
        *("01/02/1950", "2/1/50", "1.2.1950", "1950-02-01", "19500201", "01021950", "01-FEB-50", "01FEB1950"),
        *("February 1st, 1950", "1st of February 1950", "1° febbraio 1950", "1 de febrero de 1950"),
        *("1er février 1950", "1. Februar 1950", "Feb. 1, 1950"),
    ],
)
def test_the_birth_date_in_its_spellings(written):
    text, masked = with_and_without_masks(f"Seen («{written}») on 1 February 2024; 1-2-50 mm, as in 1950.")
    assert Patient(born=datetime.date(1950, 2, 1)).mask(text) == masked


def test_a_message_that_only_refers_to_its_patient_loses_the_name_that_its_text_labels():
    text, masked = with_and_without_masks("Patient name\t«Example, Ottoline»\n«Ottoline» has a cyst.")
    assert Patient().mask(text) == masked


@pytest.mark.parametrize("file", ["hl7-names.hl7", "fhir-names.json"])
def test_no_part_of_a_name_is_left_in_a_message(file):
    text = " ".join(read(file, (CASES / file).read_bytes()).texts.values())
    assert not re.search("(?i)kowal|brunh|jos|guti|vanter|ingrid|I\\. X|555|195|ottol|fhirw", text)
    assert "XXXXXXXXX family" in text or "XXXXXXXX was scanned supine. A 2 cm adenoma." in text


def test_a_telephone_number_is_masked_with_its_area_code_in_brackets():
    assert Patient(numbers=["5550102233"]).mask("Called (555) 010-2233.") == "Called (XXX) XXX-XXXX."
