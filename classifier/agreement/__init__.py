"""How far annotators agree on links and on codes, with intervals. No learning happens here."""

from classifier.agreement.codes import UNCODABLE, CodedReport, code_agreement
from classifier.agreement.coefficients import cohen_kappa, fleiss_kappa, gwet_ac1, krippendorff_alpha
from classifier.agreement.consensus import majority_code, majority_links
from classifier.agreement.links import LinkedReport, link_agreement
from classifier.agreement.results import HUMAN, LEGACY, MODEL, Analysis, Annotator, Estimate

__all__ = [
    "HUMAN",
    "LEGACY",
    "MODEL",
    "UNCODABLE",
    "Analysis",
    "Annotator",
    "CodedReport",
    "Estimate",
    "LinkedReport",
    "code_agreement",
    "cohen_kappa",
    "fleiss_kappa",
    "gwet_ac1",
    "krippendorff_alpha",
    "link_agreement",
    "majority_code",
    "majority_links",
]
