"""Invented coded reports: each names its site and its disease amid words that say nothing."""

import random

from classifier.code_lists import answer_of
from classifier.text import read_document

SITES = ("45", "44", "60", "81")
DISEASES = ("41", "32", "21")
# For each language: two headers, the sites, the diseases, and filler.
WORDS = {
    "en": "FINDINGS IMPRESSION knee hip lung kidney fracture carcinoma infection "
    "study shows compared previous images technique standard views patient today obtained routine",
    "it": "REFERTO CONCLUSIONI ginocchio anca polmone rene frattura carcinoma infezione "
    "esame mostra confronto precedente immagini tecnica standard proiezioni paziente oggi eseguito controllo",
    "es": "HALLAZGOS CONCLUSIÓN rodilla cadera pulmón riñón fractura carcinoma infección "
    "estudio muestra comparado previo imágenes técnica habitual proyecciones paciente hoy realizado control",
    "fr": "DESCRIPTION CONCLUSION genou hanche poumon rein fracture carcinome infection "
    "examen montre comparé précédent clichés technique habituelle incidences patient jour réalisé contrôle",
    "de": "BEFUND BEURTEILUNG Knie Hüfte Lunge Niere Fraktur Karzinom Infektion "
    "Untersuchung zeigt Vergleich Voraufnahme Bilder Technik übliche Ebenen Patient heute erfolgt Kontrolle",
}


def text_of(code, language="en", seed=0):
    findings, impression, *words = WORDS[language].split()
    site, disease = code.split(".")
    site, disease = words[SITES.index(site)], words[4 + DISEASES.index(disease)]
    filler = " ".join(random.Random(seed).sample(words[7:], 7))
    return f"{findings}: {filler.capitalize()} {site}.\n\n{impression}: {disease.capitalize()} {site}."


def coded_texts(count, language="en", seed=0):
    """Texts and their codes, which go round all twelve in turn."""
    every = [f"{site}.{disease}" for disease in DISEASES for site in SITES]
    codes = [every[number % len(every)] for number in range(count)]
    return [text_of(code, language, f"{seed} {number}") for number, code in enumerate(codes)], codes


def coded_documents(count, language="en", seed=0):
    texts, codes = coded_texts(count, language, seed)
    return [read_document(text, language) for text in texts], codes


FINDINGS = {"Q": "quorl", "B": "blenk", "S": "snarv", "D": "dwimp"}


def several_coded_texts(count, seed=0, findings=FINDINGS):
    """Each states one or two of `findings`, which are its codes, and denies or suspects another."""
    chance, texts, answers = random.Random(seed), [], []
    for number in range(count):
        other, *codes = chance.sample(list(findings), chance.choice((2, 3)))
        sentences = [f"There is a {findings[code]}." for code in codes]
        sentences.append(f"{chance.choice(('No', 'Possible'))} {findings[other]}.")
        chance.shuffle(sentences)
        texts.append(f"FINDINGS: Views of day {seed}{number:03}.\n\nIMPRESSION: {' '.join(sentences)}")
        answers.append(answer_of(codes))
    return texts, answers
