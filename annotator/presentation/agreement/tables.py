"""The tables of the agreement report."""

from statistics import fmean

from annotator.presentation.agreement.grid import Entry, LinkTo, Table, count, counted, figure, words
from annotator.queries.agreement.evidence import ASSISTED
from annotator.queries.agreement.report import AgreementReport, Effort
from annotator.tasks.links import LINKS
from annotator.templatetags.radloom import duration, percent
from classifier.agreement.results import LEGACY, MODEL, Outsider, Scores

BLANK = Entry(None, "")


class Tables:
    def __init__(self, report: AgreementReport, link: LinkTo) -> None:
        self.report, self.analysis, self.link = report, report["analysis"], link
        self.links = self.analysis["task"] == LINKS
        self.measures = ["Precision", "Recall", "F", "Kappa"] if self.links else ["Agreement (F1)", "Kappa"]
        self.extent = counted(self.analysis["reports"], "report")
        if self.links:
            self.extent += f" with {counted(self.analysis['items'], 'sentence pair')}"

    def leading(self) -> list[Table]:
        """What the page shows at once, then `deeper`."""
        return [self.readers(), *map(self.outsider, self.analysis["outsiders"])]

    def deeper(self) -> list[Table]:
        tables = [self.levels(), self.confusions(), self.pairs(), self.nearest(), self.coefficients()]
        return [table for table in (*tables, self.effort()) if table.lines]

    def everything(self) -> list[Table]:
        apart = [table for table in (self.colleagues(), self.assistance()) if table.lines]
        return self.leading() + apart + self.deeper()

    def _scores(self, scores: Scores, href: str) -> list[Entry]:
        halves = [scores["precision"], scores["recall"]] if self.links else []
        return [figure(estimate, href) for estimate in (*halves, scores["f"], scores["kappa"])]

    def readers(self) -> Table:
        what = "Links are those drawn" if self.links else "Agreement is the share of equal whole codes"
        table = Table(
            "readers",
            "Each reader against the others",
            f"{self.extent}. Each figure is the mean over the other readers, each compared on the reports "
            f"that both submitted, with its 95% interval. {what} on those reports.",
            ["Reader", "Reports", *(["Links"] if self.links else []), *self.measures],
        )
        rows = [row for row in self.analysis["annotators"] if row["reader"]]
        for row in rows:
            href = self.link(a=row["name"])
            selected = [count(row["compared"], href)] if self.links else []
            remarks = ["model"] * (row["origin"] == MODEL) + ["reference"] * (
                row["name"] == self.report["reference"]
            )
            entries = [count(row["reports"], href), *selected, *self._scores(row, href)]
            table.add(row["name"], *entries, remark=", ".join(remarks))
        mean = fmean([row["compared"] for row in rows] or [0])
        selected = [Entry(mean, f"{mean:,.1f}", self.link())] if self.links else []
        overall = self.analysis["overall"]
        entries = [count(overall["reports"], self.link()), *selected, *self._scores(overall, self.link())]
        table.add("All", *entries, remark="mean over pairs", total=True)
        return table

    def outsider(self, outsider: Outsider) -> Table:
        name, mean = outsider["name"], outsider["mean"]
        if outsider["trained"]:
            basis = "The model is scored only on reports that it did not train on."
        elif outsider["origin"] == LEGACY:
            basis = "These codes came with the archive, and stay out of the readers' averages."
        else:
            basis = "These answers were imported, so what trained this model is not known here."
        sides = (
            f" Precision is the share of the links of {name} that the reader also drew." if self.links else ""
        )
        table = Table(
            f"against-{self.analysis['outsiders'].index(outsider) + 1}",
            f"{outsider_title(outsider)} against each reader",
            f"{counted(mean['reports'], 'report')}, with 95% intervals. {basis}{sides}",
            ["Compared with", "Reports", *self.measures],
        )
        for pair in outsider["pairs"]:
            href = self.link(a=name, b=[pair["b"]])
            table.add(pair["b"], count(pair["reports"], href), *self._scores(pair, href))
        if others := outsider["others"]:
            reference = self.report["reference"]
            href = self.link(a=name, b=[reader for reader in self.analysis["readers"] if reader != reference])
            entries = [count(others["reports"], href), *self._scores(others, href)]
            table.add(f"All but {reference}", *entries, remark="mean", total=True)
        href = self.link(a=name)
        table.add("All", count(mean["reports"], href), *self._scores(mean, href), remark="mean", total=True)
        return table

    def colleagues(self) -> Table:
        table = Table(
            "colleague",
            "As good as a colleague",
            "Model-to-reader F minus reader-to-reader F, on reports that the model and two readers answered.",
            ["Model", "Verdict", "Reports", "Model to reader", "Reader to reader", "Difference"],
            worded=1,
        )
        for outsider in self.analysis["outsiders"]:
            one = outsider["colleague"]
            figures = map(figure, (one["model"], one["readers"], one["difference"]))
            if outsider["origin"] == MODEL:
                table.add(one["name"], words(one["verdict"]), count(one["difference"]["reports"]), *figures)
        return table

    def pairs(self) -> Table:
        tallies = ["Both", "Only first", "Only second", "No links"] if self.links else []
        note = "On the reports that both submitted, with 95% intervals."
        if self.links:
            note += (
                " Both, Only first and Only second count links. Precision is the first against the second. "
                "No links counts the reports in which neither drew any: they have no F of their own."
            )
        table = Table("pairs", "Every pair", note, ["Pair", "Reports", *tallies, *self.measures])
        shown = {*self.analysis["readers"], *(outsider["name"] for outsider in self.analysis["outsiders"])}
        for pair in self.analysis["pairs"]:
            if not shown.issuperset((pair["a"], pair["b"])):
                continue
            href = self.link(a=pair["a"], b=[pair["b"]])
            numbers = [pair["both"], pair["only_a"], pair["only_b"], pair["empty_reports"]][: len(tallies)]
            counts = [count(number, href) for number in (pair["reports"], *numbers)]
            table.add(f"{pair['a']} and {pair['b']}", *counts, *self._scores(pair, href))
        return table

    def levels(self) -> Table:
        if self.links:
            title, columns = "Sentences and paragraphs", ["F", "Kappa"]
            note = "Two paragraphs are linked when any of their sentences are."
        else:
            title, columns = "By axis and depth", ["Exact agreement", "Micro-F1", "Macro-F1", "Kappa"]
            note = (
                "At a depth, codes are cut there and shorter ones stay whole; F1 counts only the codes that "
                "reach it. Macro-F1 is the mean over the codes that either reader used."
            )
        note = f"{counted(self.analysis['reports'], 'report')}; means over pairs of readers. {note}"
        table = Table("levels", title, note, ["Level", *columns])
        for level in self.analysis["levels"]:
            macro = level["macro_f1"]
            estimates = [level["exact"], level["f"], macro] if macro else [level["f"]]
            href = self.link(level=level["key"])
            table.add(level["title"], *(figure(one, href) for one in (*estimates, level["kappa"])))
        return table

    def confusions(self) -> Table:
        table = Table(
            "confusions",
            "Most confused codes",
            f"Two codes that different readers gave to one report, among {self.extent}.",
            ["Level", "One code", "The other", "Reports", "Pairs of readers"],
            worded=2,
        )
        titles = {level["key"]: level["title"] for level in self.analysis["levels"]}
        for one in self.analysis["confusions"]:
            href = self.link(level=one["level"], code=one["codes"])
            named = [
                words(" ".join(parts).strip()) for parts in zip(one["labels"], one["titles"], strict=True)
            ]
            table.add(titles[one["level"]], *named, count(one["reports"], href), count(one["times"], href))
        return table

    def nearest(self) -> Table:
        table = Table(
            "nearest",
            "Each reader against the nearest in number of links",
            "If this mean is little above the overall F, strict against liberal linking explains little of "
            "the disagreement.",
            ["Reader", "Nearest", "Reports", "F"],
            worded=1,
        )
        mean = self.analysis["nearest_mean"]
        if mean and len(self.analysis["nearest"]) > 2:
            for row in self.analysis["nearest"]:
                href = self.link(a=row["name"], b=[row["nearest"]])
                table.add(
                    row["name"],
                    words(row["nearest"]),
                    count(row["f"]["reports"], href),
                    figure(row["f"], href),
                )
            table.add(
                "Mean", BLANK, count(mean["reports"], self.link()), figure(mean, self.link()), total=True
            )
        return table

    def coefficients(self) -> Table:
        note = f"{self.extent}, each submitted by two readers or more; missing answers are allowed."
        if self.links:
            note += " Most pairs are linked by nobody, and AC1 gives credit for those, so it runs far above kappa."
        table = Table("coefficients", "All readers at once", note, ["Coefficient", "Value"])
        found = self.analysis["coefficients"]
        table.add("Fleiss’ kappa", figure(found["fleiss"], self.link()))
        table.add("Krippendorff’s alpha", figure(found["alpha"], self.link()))
        table.add("Gwet’s AC1", figure(found["ac1"], self.link()))
        return table

    def assistance(self) -> Table:
        table = Table(
            "assistance",
            "With and without suggestions",
            "Readers who start from the same suggestion agree more, so the two kinds are never mixed here. "
            "Reports are those with two answers of the kind; they need not be equally hard.",
            ["Answers", "Reports", self.measures[-2], "Kappa", *self._effort_columns()],
        )
        efforts = self.report["effort"]
        for row in efforts if any(row["kind"] == ASSISTED for row in efforts) else ():
            if not row["name"]:
                scores, href = self.report["by_kind"][row["kind"]], self.link(answers=row["kind"])
                figures = [
                    count(scores["reports"], href),
                    figure(scores["f"], href),
                    figure(scores["kappa"], href),
                ]
                table.add(row["kind"].capitalize(), *figures, *self._effort(row))
        return table

    def effort(self) -> Table:
        table = Table(
            "effort",
            "Time and suggestions, by reader",
            "Time is the median active time per report. Accepted is the share of what was suggested that the "
            "reader left standing.",
            ["Reader", "Answers", "Reports", *self._effort_columns()],
            worded=1,
        )
        rows = [row for row in self.report["effort"] if row["name"]]
        for row in rows if any(row["seconds"] or row["suggested"] for row in rows) else ():
            answers = count(row["answers"], self.link(a=row["name"], answers=row["kind"]))
            table.add(row["name"], words(row["kind"]), answers, *self._effort(row))
        return table

    def _effort_columns(self) -> list[str]:
        return ["Time", "Suggested", "Accepted", *(["Links added"] if self.links else [])]

    def _effort(self, row: Effort) -> list[Entry]:
        time = Entry(row["seconds"], duration(row["seconds"]) if row["seconds"] else "not timed")
        if row["kind"] != ASSISTED:
            return [time, *[BLANK] * (2 + self.links)]
        rate = row["kept"] / row["suggested"] if row["suggested"] else None
        accepted = Entry(rate, "none recorded" if rate is None else percent(rate))
        return [time, count(row["suggested"]), accepted, *([count(row["added"])] if self.links else [])]


def outsider_title(outsider: Outsider) -> str:
    if outsider["origin"] == LEGACY:
        return "The imported codes"
    return outsider["name"].capitalize() if outsider["trained"] else outsider["name"]
