"""What the page of terms reads of a study."""

from statistics import mode

from annotator.models import Study

_LOOKED_AT = 200


def usual_language(study: Study) -> str:
    latest = study.reports.order_by("-pk").values_list("language", flat=True)[:_LOOKED_AT]
    return study.language or mode([*latest, "en"])
