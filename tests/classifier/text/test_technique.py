import pytest

from classifier.text.statements import is_aside
from classifier.text.technique import is_closing_note, is_remark


@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        ("en", "Scintigraphy twenty minutes after intravenous application of 75 MBq pertechnetate."),
        ("en", "The patient drank mannitol and received glucagon shortly beforehand."),
        ("en", "Ultrasound of the popliteal fossa and the Achilles tendon."),
        ("fr", "Echographie des parties molles du creux poplité gauche."),
        ("de", "Zum Vergleich dient die auswärtige Voruntersuchung vom 12.03.2020."),
        ("de", "Oberbauchsonographie bei nüchternem Patienten mit Konvexschallkopf."),
        ("it", "Premedicazione cortisonica domiciliare e digiuno da sei ore."),
        ("es", "Exploración bajo sedación superficial con resonador abierto."),
    ],
)
def test_a_remark_is_told_by_its_signs_where_its_words_are_unknown(language, sentence):
    assert not is_aside(sentence, language, in_front=True)
    assert is_remark(sentence, language, in_front=True)


@pytest.mark.parametrize(
    ("language", "sentence"),
    [
        ("en", "Images acquired after intravenous contrast depict a volvulus of the sigmoid."),
        ("en", "Injected contrast pools in a diverticulum on the axial slices."),
        ("en", "Sagittal reconstructions were obtained, whirl sign."),
        ("en", "The bowel does not fill after oral administration of contrast."),
        ("en", "Oral contrast reaches the rectum."),
        ("en", "Ultrasound guided drainage."),
        ("en", "CT features of sarcoid."),
        ("en", "Shrunken compared with the CT of 3 May 2021."),
        ("en", "Compared with the CT of 3 May 2021 it has shrunk."),
        ("en", "CT with contrast may be helpful for further evaluation."),
        ("en", "Fetal biometry on ultrasound examination: BPD 87 mm."),
        ("fr", "Mise au carré des corps vertébraux sur l'incidence de profil."),
        ("fr", "Sonde gastrique en projection de l'estomac sur le cliché de profil."),
        ("fr", "L'injection de contraste opacifie une fistule."),
        ("de", "Kontrastmittelaussparung der Oberlappenarterie bis auf Segmentebene."),
        ("de", "Nach intravenöser Kontrastmittelgabe kräftiges Washout."),
        ("de", "Im Vergleich zur Voruntersuchung vom 12.03.2020 rückläufig."),
        ("it", "Dopo somministrazione endovenosa di mdc rapido wash-out."),
        ("it", "Ecografia compatibile con steatosi."),
        ("es", "Tras la administración de contraste intravenoso presenta lavado precoz."),
        ("es", "El contraste administrado por vía oral progresa hasta el colon."),
    ],
)
def test_a_finding_among_signs_of_the_technique_is_kept(language, sentence):
    assert not is_remark(sentence, language, in_front=True)


def test_a_dose_closes_a_report_in_any_words_unless_it_names_a_finding():
    assert is_closing_note("The burden amounted to roughly 4 mSv.", "en")
    assert not is_closing_note("Emphysema, on a scan of 1 mSv.", "en")
