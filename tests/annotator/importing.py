"""Files and HL7 messages, imported as the command does."""

from annotator.features.importing.actions.storing import store_records
from annotator.features.importing.actions.undoing import start_undo
from annotator.features.importing.queries import reading_for
from annotator.formats.options import Options
from annotator.formats.sources import bytes_source, read_sources
from annotator.jobs.worker import work_off


def bring(study, content, name="r.hl7", *, replace_answered=False, annotator="imported", **options):
    items = read_sources([bytes_source(name, content.encode())], reading_for(study, Options(**options)))
    return store_records(
        study=study, records=items, name=name, replace_answered=replace_answered, annotator=annotator
    )


def reasons(batch, *, rejected):
    return " ".join(batch.problems.filter(rejected=rejected).values_list("reason", flat=True))


def undo(batch):
    start_undo(batch=batch, actor=None)
    work_off()
    batch.refresh_from_db()


def oru(status, time, *observations, accession="A1", exam="CT1", patient="700123"):
    """An observation is its text, or its OBX-3, sub-identifier and text, and perhaps a status of its own."""
    segments = [
        f"MSH|^~\\&|RIS|H|EHR|H|{time}||ORU^R01|1|P|2.5",
        f"PID|1||{patient}",
        f"OBR|1||{accession}|{exam}|||20240301090000{'|' * 15}{time}|||{status}",
    ]
    for number, observation in enumerate(observations, 1):
        parts = ("CT&GDT", "", observation) if isinstance(observation, str) else observation
        code, sub_id, text, own = (*parts, status)[:4]
        segments.append(f"OBX|{number}|TX|{code}|{sub_id}|{text}||||||{own}")
    return "\r".join(segments) + "\r"


def mdm(event, time, number, text, parent="", accession="", availability="AV"):
    order = f"OBR|1||{accession}|CT1\r" if accession else ""
    return (
        f"MSH|^~\\&|RIS|H|EHR|H|{time}||MDM^{event}|1|P|2.5\rPID|1||700123\r{order}"
        f"TXA|1|DI||20240301||||||||{number}|{parent}||||LA||{availability}\rOBX|1|TX|CT||{text}||||||F\r"
    )


FINDINGS = "FINDINGS: The heart is normal. A 7 mm nodule lies in the left upper lobe."


DRAFT = ("FINDINGS: A 6 mm nodule lies in the left upper lobe.", "IMPRESSION: Right upper lobe nodule.")


FINAL = (FINDINGS, "IMPRESSION: Left upper lobe nodule.")


CORRECTED = (FINDINGS, "IMPRESSION: Left upper lobe granuloma.")


DAY_1, DAY_2, DAY_3 = "20240301101500", "20240302101500", "20240303101500"


PRELIMINARY, SIGNED = oru("P", DAY_1, *DRAFT), oru("F", DAY_2, *FINAL)


def text(study):
    return study.reports.get().text


def table(status, impression, date="2024-03-01", code=""):
    return f'id,status,date,code,text\nA1,{status},{date},{code},"{FINDINGS}\nIMPRESSION: {impression}"\n'


def bring_all(study, messages, together):
    return [bring(study, content) for content in (["".join(messages)] if together else messages)]


def addendum(time, words):
    return oru("A", time, ("CT&ADT", "", words, "F"))
