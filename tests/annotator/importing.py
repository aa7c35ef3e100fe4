"""Files and HL7 messages, imported as the command does."""

from annotator.actions.imports import store_records
from annotator.actions.undoing import start_undo
from annotator.formats.options import Options, Reading
from annotator.formats.sources import bytes_source, read_sources
from annotator.jobs.worker import work_off


def bring(study, content, name="r.hl7", *, replace_answered=False, annotator="imported", **options):
    items = read_sources([bytes_source(name, content.encode())], Reading(Options(**options), key=study.key))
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
