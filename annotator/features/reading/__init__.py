"""Reading a stored or pasted report with its links, code and completeness notes."""
