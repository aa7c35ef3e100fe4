"""Finding and masking what looks identifying in a report's text. This is no de-identification.

A mask is as long as what it hides, so offsets stay true.
"""

from annotator.formats.privacy.masking import identifying_text, mask_text, without_identity_lines
from annotator.formats.privacy.patient import Patient

__all__ = ["Patient", "identifying_text", "mask_text", "without_identity_lines"]
