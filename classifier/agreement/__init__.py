"""How far annotators agree on links and on codes, with intervals. No learning happens here."""
