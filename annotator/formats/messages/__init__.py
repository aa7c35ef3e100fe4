"""Reports that travel between systems: HL7 v2, CDA, FHIR and DICOM."""
