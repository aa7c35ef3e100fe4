"""Each case marks its own answer: ⟦f|…⟧ is a finding sentence, ⟦h|…⟧ history, ⟦c|…⟧ a conclusion."""

# ruff: noqa: E501
import re

import pytest

from classifier.text import split_report

HEADERS = [
    "**Findings:** ⟦f|Clear lungs.⟧\n\n**Impression:** ⟦c|Normal.⟧",
    "## Findings\n⟦f|Clear lungs.⟧\n## Impression\n⟦c|Normal.⟧",
    "FINDINGS\n--------\n⟦f|Clear lungs.⟧\n\nIMPRESSION\n==========\n⟦c|Normal.⟧",
    "[FINDINGS] ⟦f|Clear lungs.⟧\n[IMPRESSION] ⟦c|Normal.⟧",
    "FINDINGS - ⟦f|Clear lungs.⟧\nImpression – ⟦c|Normal.⟧",
    "FINDINGS ⟦f|The lungs are clear.⟧ IMPRESSION ⟦c|No acute disease.⟧",
    "F I N D I N G S: ⟦f|A cyst.⟧\nI M P R E S S I O N: ⟦c|Cyst.⟧",
    "FINDINGS.\n⟦f|Clear lungs.⟧\nIMPRESSION.\n⟦c|Normal.⟧",
    "findings: ⟦f|clear lungs.⟧ ⟦f|no effusion.⟧ impression: ⟦c|normal.⟧",
    "findings\n⟦f|clear lungs⟧\n⟦f|no effusion⟧\nimpression\n⟦c|normal⟧",
    "FINDINGS:⟦f|Clear lungs.⟧IMPRESSION:⟦c|Normal.⟧",
    "FINDINGS:, ⟦f|Clear lungs.⟧,IMPRESSION: , ⟦c|Normal.⟧",
    "FINDINGS: ⟦f|Clear lungs⟧ IMPRESSION: ⟦c|Normal⟧",
    "FINDINGS: ⟦f|NO EFFUSION⟧ IMPRESSION: ⟦c|NORMAL⟧",
    "History: ⟦h|Chest pain⟧ Findings: ⟦f|Clear lungs⟧ Impression: ⟦c|Normal⟧",
    "1. History: ⟦h|Cough.⟧\n2. Findings: ⟦f|Clear lungs.⟧\n3. Impression: ⟦c|Normal.⟧",
    "CT FINDINGS: ⟦f|A cyst.⟧\nFINAL IMPRESSION(S): ⟦c|Cyst.⟧",
    "TECHNIQUE AND FINDINGS: ⟦f|A cyst.⟧\nIMPRESSION/RECOMMENDATION: ⟦c|Cyst.⟧",
    "FINDINGS: ⟦f|A cyst.⟧\nIMPRESION: ⟦c|Cyst.⟧",
    "FINDINGS: ⟦f|A cyst.⟧\nIMPRESSSION: ⟦c|Cyst.⟧",
    "HISTORY: ⟦h|Pain.⟧\nFINDINGS/IMPRESSION: ⟦c|No fracture.⟧",
    "INTERPRETATION: ⟦f|A cyst.⟧\nSUMMARY: ⟦c|Cyst.⟧",
    "FINDINGS: ⟦f|A cyst.⟧\nINTERPRETATION: ⟦c|Cyst.⟧",
    "Clinical details: ⟦h|Pain.⟧\nReport: ⟦f|A cyst.⟧\nComment: ⟦c|Cyst.⟧",
    "DIAGNOSIS: ⟦h|Pain.⟧\nFINDINGS: ⟦f|A cyst.⟧\nIMPRESSION: ⟦c|Cyst.⟧",
    "FINDINGS: ⟦f|A cyst.⟧\nDIAGNOSIS: ⟦c|Cyst.⟧",
    "\ufeffFINDINGS:\u00a0⟦f|A cyst.⟧\u2028IMPRESSION\u00a0:\u00a0⟦c|Cyst.⟧",
    "FINDINGS:\r⟦f|A cyst⟧\rIMPRESSION:\r⟦c|Cyst⟧\r",
    "IMPRESSION: ⟦c|Cyst.⟧\n\nHISTORY: ⟦h|Pain.⟧\nTECHNIQUE: Axial.\nFINDINGS: ⟦f|A cyst.⟧",
    "FINDINGS: ⟦f|A cyst.⟧\nIMPRESSION:\n",
]
HEADER_WORDS_IN_PROSE = [
    "FINDINGS: ⟦f|The thyroid makes an extrinsic\nimpression\non the trachea.⟧\nIMPRESSION: ⟦c|Goitre.⟧",
    "FINDINGS: ⟦f|The bowel is normal and there are no other significant abdominal\nfindings.⟧\nIMPRESSION: ⟦c|Normal.⟧",
    "FINDINGS: ⟦f|A cyst.⟧\nIMPRESSION: ⟦c|THE ABDOMEN AND PELVIS SHOW NO SIGNIFICANT ACUTE\nFINDINGS.⟧",
    "FINDINGS: ⟦f|A cyst.⟧\nIMPRESSION: ⟦c|There are the following findings: cyst and stone.⟧",
    "FINDINGS: ⟦f|A cyst.⟧\nIMPRESSION:\n⟦c|No acute findings⟧\n⟦c|Incidental findings: cyst.⟧\n⟦c|Other Findings: stone.⟧",
    "FINDINGS: ⟦f|Comparison is limited by motion.⟧\n⟦f|Impression of a mass on the left.⟧\n⟦f|History of surgery is noted.⟧",
    "FINDINGS: ⟦f|A cyst.⟧\nIMPRESSION:\n⟦c|FINDINGS SUGGEST A CYST.⟧\n⟦c|Follow-up CT in 6 months.⟧",
    "FINDINGS: ⟦f|Normal study.⟧\nIMPRESSION:\n⟦c|Normal examination⟧",
    "FINDINGS: ⟦f|Study was read by Dr. Reader.⟧ ⟦f|A cyst.⟧\nIMPRESSION: ⟦c|Cyst.⟧",
    "FINDINGS: ⟦f|Signal is normal.⟧ ⟦f|Read by itself the film is normal.⟧",
]
LISTS = [
    "IMPRESSION: 1) ⟦c|Cyst.⟧ 2) ⟦c|Stone.⟧ (3) ⟦c|Scar.⟧",
    "IMPRESSION: 1. ⟦c|Cardiomegaly⟧ 2. ⟦c|Effusion⟧ 3. ⟦c|Oedema⟧",
    "IMPRESSION:1. ⟦c|Cyst.⟧2. ⟦c|Stone.⟧",
    "IMPRESSION: 1.⟦c|Cyst.⟧ 2.⟦c|Stone.⟧",
    "IMPRESSION: 1. ⟦c|Spondylolisthesis, grade 2.⟧ 2. ⟦c|Stenosis.⟧",
    "IMPRESSION: 1. ⟦c|Diabetes type 2.⟧ ⟦c|No stone.⟧",
    "IMPRESSION: 1. ⟦c|2.5 cm mass.⟧ 2. ⟦c|3 mm stone.⟧",
    "IMPRESSION:\n1.\t⟦c|Cyst⟧\n2.\t⟦c|Stone⟧\n   a. ⟦c|Left⟧\n   b) ⟦c|Right⟧\n10. ⟦c|Scar⟧",
    "IMPRESSION:\n1.\n⟦c|Cyst.⟧\n2.\n⟦c|Stone.⟧",
    "IMPRESSION:\n1- ⟦c|Cyst⟧\n2 - ⟦c|Stone⟧\n3.- ⟦c|Scar⟧\n#4 ⟦c|Mass⟧",
    "IMPRESSION:\nA. ⟦c|Cyst.⟧\nB. ⟦c|Stone.⟧\nII. ⟦c|Scar.⟧",
    "IMPRESSION:\n• ⟦c|cyst⟧\n* ⟦c|stone⟧\n– ⟦c|scar⟧\n-⟦c|mass⟧",
    "IMPRESSION: • ⟦c|Cyst⟧ • ⟦c|Stone⟧",
    "IMPRESSION: - ⟦c|Cyst.⟧ - ⟦c|Stone - left.⟧",
    "FINDINGS:\n⟦f|2-3 mm nodules.⟧\n⟦f|-20 HU lesion.⟧\n⟦f|1.5 cm cyst.⟧\n⟦f|> 50% stenosis.⟧",
    "FINDINGS:\n⟦f|Small right pleural effusion with adjacent atelectasis⟧\n⟦f|Heart size normal⟧\n⟦f|Bones intact⟧",
    "FINDINGS:\nLiver:\n- ⟦f|Cyst⟧\n- ⟦f|No mass⟧",
]
WRAPPING = [
    "FINDINGS:\n⟦f|There is a nodule in the right upper lobe which now measures\n14 mm.⟧ ⟦f|It was not seen on the previous\nCT.⟧",
    "FINDINGS:\n⟦f|There is a lesion in the right kidney with an attenuation near\n14.⟧ ⟦f|It is new.⟧",
    "FINDINGS:\n⟦f|THERE IS A SPICULATED NODULE IN THE RIGHT UPPER LOBE ABUTTING\nTHE FISSURE.⟧ ⟦f|NO EFFUSION.⟧",
    "FINDINGS:\n⟦f|The appearance of the terminal ileum is typical of active\nCrohn disease.⟧",
    "FINDINGS:\n⟦f|There is a spiculated nodule in the right upper lobe, abutting\n\nthe fissure.⟧",
    "IMPRESSION:\n⟦c|The findings were discussed by telephone at noon today with\nDr. Reader.⟧",
    "IMPRESSION:\n⟦c|The findings were discussed by telephone at noon with Dr.\nReader.⟧",
    "IMPRESSION:\n1. ⟦c|New mass near\n   L4.⟧\n2. ⟦c|Cyst.⟧",
    "Befund:\n⟦f|Im rechten Oberlappen Nachweis einer kleinen spikulierten\nRaumforderung.⟧",
]
LABELS = [
    "FINDINGS:\n⟦f|Liver: normal⟧\n⟦f|Spleen: enlarged⟧\n⟦f|L4-L5: bulge⟧",
    "FINDINGS:\n⟦f|LIVER:\nNormal.⟧\n\n⟦f|SPLEEN:\nEnlarged.⟧",
    "FINDINGS: ⟦f|LIVER: Normal⟧ ⟦f|SPLEEN: Enlarged⟧",
    "FINDINGS: ⟦f|Liver: Normal.⟧ ⟦f|Lymph nodes: None.⟧\nIMPRESSION:\n⟦c|RIGHT: Cyst.⟧\n⟦c|LEFT: Normal.⟧",
    "FINDINGS:\n⟦f|Liver: Normal.⟧\nTechnique: Axial.\n⟦f|Spleen: Normal.⟧\nIMPRESSION: ⟦c|Normal.⟧",
    "FINDINGS:\n⟦f|Single fetus.⟧\n⟦f|Presentation: Cephalic.⟧\n⟦f|Sex: Male.⟧\nIMPRESSION: ⟦c|Normal.⟧\nCC: Dr Reader",
    "IMPRESSION:\n1. ⟦c|Cyst.⟧\n2. ⟦c|Recommendation: ultrasound.⟧\n3. ⟦c|Stone.⟧",
    "IMPRESSION:\n- ⟦c|Cyst.⟧\n- ⟦c|Follow-up: 6 months.⟧\n- ⟦c|Stone.⟧",
    "FINDINGS:\nCOMPARISON: None.\n⟦f|The lungs are clear.⟧\nIMPRESSION: ⟦c|Normal.⟧",
]
ABBREVIATIONS = [
    "FINDINGS: ⟦f|It measures 5 mm.⟧ ⟦f|No other lesion.⟧ ⟦f|A 3 cm. mass is seen.⟧",
    "FINDINGS: ⟦f|Seen by Dr. A. Reader at 9 a.m.⟧ ⟦f|Liver normal.⟧ ⟦f|Known hepatitis C.⟧ ⟦f|Spleen normal.⟧",
    "HISTORY: ⟦h|54 y.o. Caucasian woman with E. coli sepsis, seen at St. Elsewhere.⟧ ⟦h|Breast ca.⟧ ⟦h|Pain.⟧",
    "FINDINGS: ⟦f|Cyst (image no. 12, cf. Fig. 3), i.e. Bosniak I.⟧ ⟦f|T2 signal is high.⟧ ⟦f|pH probe in place.⟧",
    "FINDINGS: ⟦f|A mass (seen before. Now larger) is present.⟧ ⟦f|(It is solid.)⟧ ⟦f|Cyst (abscess?) on the left.⟧",
    "HISTORY: ⟦h|Fall.⟧ ⟦h|?fracture.⟧ ⟦h|Pneumonia?⟧ ⟦h|Fever, ? source.⟧",
    "FINDINGS: ⟦f|Stable since 2019.⟧ ⟦f|Larger than on 3.4.2020.⟧ ⟦f|Fracture of T12.⟧ ⟦f|5 mm shift; no bleed.⟧",
    "FINDINGS: ⟦f|Advise MR.⟧ ⟦f|Liver normal.⟧⟦f|Spleen normal.⟧",
    "Referto: ⟦f|Nodulo di ca. 8 mm al lobo sup. sn. in paz. con pregressa frattura.⟧ ⟦f|Non versamento.⟧",
    "Referto: ⟦f|Nodulo di mm. 8 al QSE sin.⟧ ⟦f|Addensamento di circa cm. 3.⟧ ⟦f|Cute regolare.⟧",
    "FINDINGS: ⟦f|Seen on series 4, im. 23.⟧ ⟦f|The U.S. study is old.⟧ ⟦f|SUV max. 4.5.⟧",
    "Befund: ⟦f|Konstant seit dem 3. 4. 2020.⟧ ⟦f|Der M. supraspinatus ist intakt.⟧",
    "Hallazgos: ⟦f|Nódulo de aprox. 7 mm en mama izq. sin cambios.⟧ ⟦f|¿Quiste?⟧ ⟦f|Visto por la Dra. Lectora.⟧",
    "Résultats : ⟦f|Nodule d’env. 8 mm du lobe sup. droit (cf. image 3).⟧ ⟦f|Kyste ?⟧ ⟦f|Pas de masse.⟧",
    "Befund: ⟦f|Zyste re. Niere, z. B. Bosniak I, ca. 3 cm.⟧ ⟦f|Erguss bds.⟧ ⟦f|Kein Infiltrat.⟧",
    "Befund: ⟦f|Z.n. Fraktur der 5. und 6. Rippe li.⟧ ⟦f|Die A. carotis ist offen.⟧ ⟦f|V.a. Zyste in Segment 7.⟧ ⟦f|Milz o. B.⟧",
    "Befund: ⟦f|4. Ventrikel mittelständig.⟧ ⟦f|Fraktur 5.-7. Rippe.⟧\nBeurteilung: 1. ⟦c|Fraktur der 2. Rippe.⟧ 2. ⟦c|Erguss.⟧",
    "Befund: ⟦f|Gering vergr. Lymphknoten bei degenerat. Veränderungen.⟧ ⟦f|Herz normal groß.⟧",
]
NO_FINDINGS_HEADER = [
    "⟦f|The lungs are clear.⟧ ⟦f|No effusion.⟧",
    "CT CHEST WITH CONTRAST\n⟦f|The lungs are clear.⟧\nIMPRESSION: ⟦c|Normal.⟧",
    "CT OF THE ABDOMEN AND\nPELVIS\n⟦f|The liver is normal.⟧",
    "CT CHEST WITH CONTRAST ⟦f|The lungs are clear.⟧",
    "⟦f|CT of the chest\nshows a mass.⟧",
    "⟦f|CT shows a mass⟧\nIMPRESSION: ⟦c|Mass.⟧",
    "EXAM: CT\nHISTORY: ⟦h|Pain.⟧\nCOMPARISON: None.\n\n⟦f|A cyst.⟧\n\n⟦f|No stone.⟧\n\nIMPRESSION: ⟦c|Cyst.⟧",
    "HISTORY: ⟦h|Pain.⟧\nTECHNIQUE: Axial images.\n⟦f|LIVER: A cyst.⟧\n⟦f|SPLEEN: Normal.⟧\nIMPRESSION: ⟦c|Cyst.⟧",
    "HISTORY: ⟦h|Pain.⟧\n\n⟦f|A cyst.⟧\n\nIMPRESSION: ⟦c|Cyst.⟧",
    "HISTORY: ⟦h|Pain.⟧ COMPARISON: None. ⟦f|A cyst.⟧ IMPRESSION: ⟦c|Cyst.⟧",
    "General Hospital\nPatient: X\nDOB: 01/02/1950\n\nCHEST X-RAY\n\n⟦f|Clear lungs.⟧\nIMPRESSION: ⟦c|Normal.⟧",
    "General Hospital\nCT CHEST\nRadiologist: X\nFINDINGS: ⟦f|Clear lungs.⟧",
    "⟦h|A 60-year-old woman with cough.⟧\n\nFINDINGS: ⟦f|Clear lungs.⟧",
    "TC TORACE SENZA MDC\n⟦f|Non versamento pleurico.⟧\nCONCLUSIONI\n⟦c|Nella norma.⟧",
    "COMPARISON: XXXX. Chest, last year.\n\nIMPRESSION: ⟦c|Normal.⟧",
]
AFTER_THE_CONCLUSION = [
    "IMPRESSION: ⟦c|Cyst.⟧ Electronically signed by Reader One on 3/4/21.",
    "IMPRESSION: ⟦c|Cyst.⟧\nDictated by: Reader One, M.D.\nTranscribed today.",
    "IMPRESSION: ⟦c|Cyst.⟧\n\nFinal report electronically signed by Reader One",
    "IMPRESSION: ⟦c|Cyst.⟧\n\nThis examination was interpreted by Reader One, MD.",
    "impression: ⟦c|cyst.⟧\n\nelectronically signed by reader one",
    "IMPRESSION: ⟦c|Cyst.⟧\n\nAddendum by Dr. Reader on 3 April 2021: Called.",
    "IMPRESSION: ⟦c|Cyst.⟧\n⟦c|Correction of scoliosis is stable⟧\n⟦c|No stone⟧",
    "IMPRESSION: ⟦c|Cyst.⟧\nSigned: Reader One",
    "IMPRESSION: ⟦c|Cyst.⟧\n\nREADER ONE, M.D.",
    "IMPRESSION: ⟦c|Cyst⟧\n\nDr Reader One\nConsultant Radiologist",
    "IMPRESSION: ⟦c|Cyst.⟧\n*** END OF REPORT ***\nPage 1 of 1",
    "IMPRESSION: ⟦c|Cyst.⟧\nEND OF IMPRESSION",
    "FINDINGS: ⟦f|A cyst.⟧\n\nReported by Reader One\n\nGeneral Hospital",
    "Conclusioni: ⟦c|Cisti.⟧\nIl Medico Radiologo\nDott. Lettore Uno",
    "Conclusión: ⟦c|Quiste.⟧\nFdo.: Dra. Lectora",
    "Conclusion : ⟦c|Kyste.⟧\nSigné électroniquement par le Dr Lecteur",
    "Beurteilung: ⟦c|Zyste.⟧\nMit freundlichen Grüßen\nDr. med. Leser",
    "IMPRESSION: ⟦c|Cyst.⟧\nRECOMMENDATION: Ultrasound.\nADDENDUM 3/4/21: It is solid.\nIMPRESSION: Mass.",
    "ADDENDUM: It is solid.\n\nFINDINGS: ⟦f|A cyst.⟧\nIMPRESSION: ⟦c|Cyst.⟧",
    "ADDENDUM:\nIMPRESSION: Mass.\nORIGINAL REPORT\nFINDINGS: ⟦f|A cyst.⟧\nIMPRESSION: ⟦c|Cyst.⟧",
    "IMPRESSION:\n1. ⟦c|Mass.⟧\nRecommendation: biopsy.\n2. ⟦c|Cyst.⟧",
]
BREAST = [
    "FINDINGS: ⟦f|A cyst.⟧\nASSESSMENT: ⟦c|BI-RADS 2: Benign.⟧\nRECOMMENDATION: Screening.",
    "FINDINGS: ⟦f|A cyst.⟧\n⟦c|BI-RADS: 2⟧",
    "FINDINGS: ⟦f|A cyst.⟧\n⟦c|BI-RADS CATEGORY:\n2 - Benign⟧",
    "FINDINGS: ⟦f|A cyst.⟧ ⟦c|BI-RADS 2.⟧",
    "FINDINGS: ⟦f|A cyst.⟧\nIMPRESSION: ⟦c|Benign.⟧\nRECOMMENDATION: Screening.\n⟦c|BI-RADS CATEGORY 2: Benign.⟧",
    "FINDINGS: ⟦f|A cyst.⟧\nIMPRESSION: ⟦c|Benign.⟧\n⟦c|BI-RADS: 2 - Benign⟧",
    "FINDINGS: ⟦f|A cyst.⟧\nFINAL ASSESSMENT: ⟦c|Benign.⟧\nBI-RADS ASSESSMENT: ⟦c|2⟧",
    "FINDINGS:\n⟦f|BI-RADS density 3.⟧\n⟦f|A cyst.⟧\n⟦c|Right breast: BI-RADS 2.⟧\n⟦f|Left breast: a mass.⟧",
    "HISTORY: ⟦h|BI-RADS 3 follow-up.⟧\nFINDINGS: ⟦f|A cyst.⟧",
    "MAMMOGRAM\nFINDINGS: ⟦f|A mass.⟧\nIMPRESSION: ⟦c|Mass.⟧\n\nLEFT BREAST ULTRASOUND\nFINDINGS: ⟦f|A cyst.⟧\nIMPRESSION: ⟦c|Cyst.⟧",
    "MAMMOGRAM FINDINGS: ⟦f|A mass.⟧\nULTRASOUND FINDINGS: ⟦f|A cyst.⟧\nCOMBINED IMPRESSION: ⟦c|Cyst.⟧",
    "FINDINGS: ⟦f|A mass.⟧\nIMPRESSION: ⟦c|Mass.⟧\n⟦f|ULTRASOUND: A cyst.⟧\nIMPRESSION: ⟦c|Cyst.⟧",
    "⟦f|Nódulo derecho.⟧\nCONCLUSIÓN: ⟦c|Nódulo.⟧\nECOGRAFÍA MAMARIA\n⟦f|Se observa un quiste.⟧\nCONCLUSIÓN: ⟦c|Quiste.⟧",
]
WIDE_CHARACTERS = [
    "FINDINGS: ⟦f|🔹 Marker in place.⟧ ⟦f|Œdema ≤ 3 mm…⟧ ⟦f|“Stable.”⟧ ⟦f|𝛼 angle 60°.⟧\nIMPRESSION： ⟦c|±Normal.⟧",
    "Re\u0301sultats : ⟦f|Le\u0301sion du me\u0301nisque.⟧ ⟦f|E\u0301panchement.⟧\nConclusion : ⟦c|Le\u0301sion.⟧",
]


@pytest.mark.parametrize(
    "marked",
    [
        *HEADERS,
        *HEADER_WORDS_IN_PROSE,
        *LISTS,
        *WRAPPING,
        *LABELS,
        *ABBREVIATIONS,
        *NO_FINDINGS_HEADER,
        *AFTER_THE_CONCLUSION,
        *BREAST,
        *WIDE_CHARACTERS,
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_report_splits_as_a_reader_expects(marked, line_end):
    marked = marked.replace("\n", line_end)
    text = re.sub(r"⟦.\||⟧", "", marked)
    found = [(section[0], text[start:end]) for start, end, section in split_report(text).sentences]
    assert found == re.findall(r"⟦(.)\|(.*?)⟧", marked, re.DOTALL)
