"""Invented reports whose links are known."""

import random

from classifier.document import CONCLUSION, FINDINGS, Document, Sentence

OBSERVATIONS = ["cyst", "mass", "asymmetry", "scar", "seroma", "lipoma", "distortion", "abscess"]
ROUTINE = ["The skin is normal.", "There is no axillary adenopathy.", "The nipples are everted."]


def document_of(findings, conclusions, language="en"):
    text, sentences = "", []
    for header, section, parts in (
        ("FINDINGS:", FINDINGS, findings),
        ("\n\nIMPRESSION:", CONCLUSION, conclusions),
    ):
        text += header
        for part in parts:
            sentences.append(Sentence(len(text) + 1, len(text) + 1 + len(part), section))
            text += f" {part}"
    return Document(text, tuple(sentences), language)


def simulate(count, seed=0):
    """Documents and links. Each conclusion sums up one of three findings; the last is only advice."""
    chance = random.Random(seed)
    documents, links = [], []
    for _ in range(count):
        seen = [(name, chance.choice(["left", "right"])) for name in chance.sample(OBSERVATIONS, 3)]
        described = [
            f"There is a {chance.randint(3, 40)} mm {name} in the {side} breast." for name, side in seen
        ]
        findings = chance.sample([*described, *ROUTINE], 6)
        summed_up = chance.sample(range(3), chance.randint(1, 3))
        conclusions = [f"{seen[i][1].capitalize()} {seen[i][0]}." for i in summed_up]
        documents.append(document_of(findings, [*conclusions, "Follow-up is recommended."]))
        links.append({(findings.index(described[i]), 6 + place) for place, i in enumerate(summed_up)})
    return documents, links


def shuffled(documents, links, seed=0):
    """As many links in each report, at random."""
    chance = random.Random(seed)
    return [set(chance.sample(each.pairs, len(drawn))) for each, drawn in zip(documents, links, strict=True)]
