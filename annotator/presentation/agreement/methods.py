"""The agreement report in words: a paragraph for a manuscript, and the verdict on a model."""

from annotator.presentation.agreement.grid import counted, interval_of
from annotator.queries.agreement.evidence import ALL, ASSISTED, UNASSISTED
from annotator.queries.agreement.report import AgreementReport
from annotator.tasks.links import LINKS
from annotator.templatetags.radloom import score
from classifier.agreement.results import LEGACY, MODEL, Estimate, Outsider

VERDICTS = {
    "better": "agrees with the readers more than they agree with each other",
    "worse": "agrees with the readers less than they agree with each other",
    "inconclusive": "cannot be told apart from a colleague on these reports, which does not show that it is as good",
    "undefined": "cannot yet be judged against a colleague",
}
ASSISTANCE = {
    UNASSISTED: "Only answers given without suggestions on screen were counted.",
    ASSISTED: "The answers were given with a model's suggestions on screen, which tends to raise agreement.",
    ALL: "Answers with and without suggestions on screen were pooled; suggestions tend to raise agreement.",
}


def stated(estimate: Estimate) -> str:
    if estimate["value"] is None:
        return "undefined"
    interval = interval_of(estimate)
    return score(estimate["value"]) + (f" (95% CI {interval})" if interval else "")


def methods_paragraph(report: AgreementReport) -> str:
    analysis = report["analysis"]
    if not analysis["reports"]:
        return ""
    models = [
        _model(report, one)
        for one in analysis["outsiders"]
        if one["origin"] == MODEL and one["mean"]["reports"]
    ]
    sentences = [*_design(report), *_statistics(report), *_results(report), *models]
    return " ".join(sentences)


def _design(report: AgreementReport) -> list[str]:
    analysis = report["analysis"]
    origins = [row["origin"] for row in analysis["annotators"] if row["reader"] and row["reports"]]
    who = counted(len(origins), "reader" if analysis["basis"] == "humans" else "annotator")
    kinds = [counted(origins.count(MODEL), "model")] * (MODEL in origins) + ["imported codes"] * (
        LEGACY in origins
    )
    if kinds:
        who += " (all of them models)" if set(origins) == {MODEL} else f" (including {' and '.join(kinds)})"
    reports = counted(analysis["reports"], "fictional report" if report["fictional"] else "radiology report")
    if analysis["patients"]:
        reports += f" of {counted(analysis['patients'], 'patient')}"
    if analysis["task"] == LINKS:
        pairs = counted(analysis["items"], "sentence pair")
        sentences = [f"In {reports} ({pairs}), {who} linked finding sentences to conclusion sentences."]
    else:
        sentences = [f"In {reports}, {who} assigned one code per report."]
    if any(row["reports"] not in (0, analysis["reports"]) for row in analysis["annotators"] if row["reader"]):
        sentences.append("Each report was answered by at least two of them.")
    if sample := report["sample"]:
        drawn = f" ({sample['drawn'].rstrip('.')})" if sample["drawn"] else ""
        read_blind = sample["blind"] and report["kind"] == UNASSISTED
        blind = ", read blind to each other's answers and to the model" if read_blind else ""
        sentences.append(f"The reports belong to sample {sample['name']}{drawn}{blind}.")
    if report["where"]:
        sentences.append(f"The analysis was limited to reports with {report['where'].replace('=', ' ', 1)}.")
    return [*sentences, ASSISTANCE[report["kind"]], *report.get("left_out", ())]


def _statistics(report: AgreementReport) -> list[str]:
    analysis = report["analysis"]
    if analysis["task"] == LINKS:
        measures = (
            "the F-measure and Cohen's kappa were computed over all finding–conclusion sentence pairs of"
        )
    else:
        measures = "exact agreement on the whole code and Cohen's kappa were computed over"
    units = "patients" if analysis["patients"] else "reports, grouped by patient where known"
    return [
        f"For every two annotators, {measures} the reports that both had submitted, and averaged over the "
        "pairs of annotators without weights.",
        f"Confidence intervals are expanded percentile intervals from {analysis['draws']:,} bootstrap resamples "
        f"of {units} (seed {analysis['seed']}).",
    ]


def _results(report: AgreementReport) -> list[str]:
    analysis = report["analysis"]
    overall, many = analysis["overall"], analysis["coefficients"]
    name = "F-measure" if analysis["task"] == LINKS else "exact agreement"
    return [
        f"Mean {name} was {stated(overall['f'])} and mean kappa {stated(overall['kappa'])}.",
        f"Fleiss' kappa was {stated(many['fleiss'])}, Krippendorff's alpha {stated(many['alpha'])} and "
        f"Gwet's AC1 {stated(many['ac1'])}.",
    ]


def _model(report: AgreementReport, model: Outsider) -> str:
    name = "F-measure" if report["analysis"]["task"] == LINKS else "exact agreement"
    unseen = ", none of which had trained it" if model["trained"] else ""
    text = (
        f"The mean {name} between {model['name']} and the readers was {stated(model['mean']['f'])} on "
        f"{counted(model['mean']['reports'], 'report')}{unseen}."
    )
    colleague = model["colleague"]
    if colleague["verdict"] == "undefined":
        return text
    outcome = {"better": "favours the model", "worse": "favours the readers"}.get(
        colleague["verdict"], "is inconclusive"
    )
    return (
        f"{text} On the {counted(colleague['difference']['reports'], 'report')} that two readers had also "
        f"answered, model-to-reader minus reader-to-reader {name} was {stated(colleague['difference'])}, "
        f"which {outcome}."
    )
