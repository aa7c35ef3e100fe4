"""The agreement report. One stored shape, `AgreementReport`, gives the page, the files and frozen copies."""
