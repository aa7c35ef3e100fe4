"""HL7 CDA R2 imaging reports, as DICOM PS3.20 and its national profiles lay them out."""
