"""The ways in which an input can be large."""

TIMES = 10

USUAL = {
    "reports": 120,
    # Reports that every reader has answered, in each task.
    "answers": 10,
    "readers": 2,
    # Of each task.
    "samples": 2,
    # Of one report.
    "sentences": 200,
    # In the scheme, of which a fiftieth is in use.
    "codes": 300,
    # Of the scheme.
    "depth": 4,
    "questions": 6,
    # That the study has added to the lexicon.
    "terms": 20,
    # Of metadata.
    "columns": 5,
    # In the history and in the access log, with a tenth as many finished jobs.
    "events": 1000,
    # Of each task.
    "models": 3,
    # Of the one thing that a file repeats or nests. No study has this size.
    "repeats": 300,
}
