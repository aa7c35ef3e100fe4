"""Several people take the product's actions in any order, some from stale tabs.

Three rules must hold throughout: no work is lost or reversed unnoticed; agreement counts each answer as it stood
when its author could first see another's; and pages, downloads and the database agree.
RADLOOM_TEST_EXAMPLES sets the number of runs that --all makes, for a deeper search.
"""

import csv
import io
import os
from collections import Counter
from contextlib import suppress
from itertools import count, cycle

import pytest
from django.db import transaction
from django.db.models import F
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from annotator.actions import annotations, people, samples
from annotator.actions.adjudication import open_adjudication
from annotator.actions.erasing import erase_report
from annotator.actions.queues import top_up
from annotator.actions.references import refresh_references
from annotator.actions.sampling import Draw, draw_sample
from annotator.actions.studies import create_study
from annotator.features.splits.actions import mend_split
from annotator.models import Annotation, Assignment, Member, Queue, Sample
from annotator.queries import blinding
from annotator.queries.answers import independent_answers
from classifier.errors import InputError
from classifier.text import mending
from tests.factories import client_of, make_member, make_report

ROLES = {"lead": "lead", "lead-2": "lead", "reader-1": "annotator", "reader-2": "annotator"}
CODES = ("05.311", "00.32", "45.41")
names = st.sampled_from(sorted(ROLES))
groups = st.sets(names, min_size=1)
places = st.integers(0, 5)
MOVES = ["answer", "skip", "change", "note", "reopen", "note", "skip", "change"]
moves = st.sampled_from(["answer", "answer", *MOVES[:5]])


def one_of(items, place):
    items = list(items)
    return items[place % len(items)] if items else None


class ReadingStudy(RuleBasedStateMachine):
    task = ""
    happened = Counter()

    def __init__(self):
        super().__init__()
        self.transaction = transaction.atomic()
        self.transaction.__enter__()
        self.study = create_study(slug="breast")
        members = [make_member(self.study, name, role) for name, role in ROLES.items()]
        self.clients = {member.name: client_of(member) for member in members}
        for _ in range(2):
            make_report(self.study)
        self.numbers = count()
        self.tabs, self.tabs_when_compared = [], 0
        # By annotation, the answer as it was last acknowledged to its reader, and the notes not edited away.
        self.acknowledged, self.notes = {}, {}
        # By (member, report), the answer that counts from the moment that they could see another's.
        self.settled = {}

    def teardown(self):
        transaction.set_rollback(True)
        self.transaction.__exit__(None, None, None)

    def member(self, name):
        return Member.objects.select_related("study").get(study=self.study, name=name)

    def readers(self, group):
        return [
            member for member in map(self.member, sorted(group)) if member.annotates and not member.retired
        ]

    def value(self, answer):
        """Mending cuts the last conclusion, so links to the first keep their numbers."""
        return answer["code"] if self.task == "codes" else [link for link in answer["links"] if link[1] == 3]

    def answers(self):
        return self.study.annotations.filter(task=self.task, adjudicated=False)

    @initialize(group=groups, how=st.sampled_from(["blind", "assisted", "open"]))
    def begin(self, group, how):
        if how != "open":
            self.draw(group | {"reader-1"}, how == "blind", None, False)
        self.open_a_report_and_work("reader-1", 0, "answer", 0)

    # What readers do, through the pages.

    @rule(name=names, place=places, move=moves, choice=st.integers(0, 2))
    def open_a_report_and_work(self, name, place, move, choice):
        client, report = self.clients[name], one_of(self.study.reports.order_by("pk"), place)
        if self.member(name).annotates and not self.member(name).retired:
            top_up(member=self.member(name), task=self.task)
        page = client.get(f"/s/breast/{self.task[:-1]}/{report.pk}/")
        if page.status_code == 200:
            shown = page.context["annotation"]
            tab = {
                "name": name,
                "pk": shown.pk,
                "note": shown.note,
                "revision": shown.revision,
                **shown.standing,
            }
            self.tabs.append(tab)
            self.work(tab, move, choice)

    @rule(group=groups, place=places, choice=st.integers(0, 2))
    def several_answer_one_report(self, group, place, choice):
        for step, name in enumerate(sorted(group, reverse=bool(choice))):
            self.open_a_report_and_work(name, place, "answer", (choice + step) % 3)
            self.agreement_counts_answers_as_they_stood()

    @precondition(lambda self: self.tabs)
    @rule(place=places, order=st.permutations(MOVES), choice=st.integers(0, 2))
    def work_in_two_tabs_left_open(self, place, order, choice):
        tab = one_of(reversed(self.tabs), place)
        for window, move in zip(cycle([tab, dict(tab)]), order):
            self.work(window, move, choice)
            self.agreement_counts_answers_as_they_stood()

    def work(self, tab, move, choice):
        if move in ("answer", "change") and self.task == "codes":
            kind = "submit" if move == "answer" else "choose"
            self.send(tab, kind=kind, code=CODES[choice], seen=tab["code"])
        elif move in ("answer", "change"):
            link = {"finding": choice, "conclusion": 3, "linked": [choice, 3] not in tab["links"]}
            self.send(tab, kind="link", revision=tab["revision"], **link)
            self.agreement_counts_answers_as_they_stood()
            if move == "answer":
                self.send(tab, kind="submit", seen=tab["links"], revision=tab["revision"])
        elif move == "note":
            self.send(tab, kind="note", note=f"note {next(self.numbers)}.", seen=tab["note"])
        else:
            self.send(tab, kind=move, reason="Outside my field")

    def send(self, tab, **change):
        stored = Annotation.objects.filter(pk=tab["pk"]).values("state", "code", "note", links=F("value"))
        before = stored.first()
        change |= {"token": str(next(self.numbers)), "on_state": tab["state"]}
        url, client = f"/s/breast/answers/{tab['pk']}/", self.clients[tab["name"]]
        response = client.post(url, change, "application/json", headers={"Accept": "application/json"})
        after = stored.first()
        self.happened[change["kind"], response.status_code] += 1
        if response.status_code != 200:
            assert response.status_code in (400, 403, 404, 409) and after == before
        else:
            self.check_accepted(tab, change, before, after)
            self.acknowledged[tab["pk"]] = (after["state"], self.value(after))
        if response["Content-Type"] == "application/json":
            tab.update(response.json())
            assert {name: tab[name] for name in after} == after

    def check_accepted(self, tab, change, before, after):
        kind = change["kind"]
        if before["state"] not in ("draft", tab["state"]) and kind != "note":
            assert after == before, "a finished answer was changed from a page that did not show it so"
        wanted = {"submit": "submitted", "skip": "skipped", "reopen": "draft"}
        assert after["state"] == wanted.get(kind, after["state"])
        assert after["state"] == "submitted" or before["state"] != "submitted" or kind in wanted
        assert after["code"] == change.get("code", before["code"])
        if kind == "link":
            assert ([change["finding"], 3] in after["links"]) == change["linked"]
        if kind == "note":
            unseen = [note for note in self.notes.get(tab["pk"], ()) if note not in change["seen"]]
            self.notes[tab["pk"]] = [*unseen, change["note"]]

    # What leads do.

    @rule(group=groups, blind=st.booleans(), each=st.sampled_from([None, 1, 2]), reuse=st.booleans())
    def draw(self, group, blind, each, reuse):
        name = f"S{next(self.numbers)}"
        sample = Sample(study=self.study, name=name, task=self.task, blind=blind, readers_per_report=each)
        with suppress(InputError):
            draw_sample(
                sample=sample, draw=Draw(reuse=reuse), readers=self.readers(group), actor=self.member("lead")
            )
            self.forget_drafts()

    def forget_drafts(self):
        """A blind sample takes the suggestions out of unfinished answers, and says so."""
        self.acknowledged = {pk: each for pk, each in self.acknowledged.items() if each[0] == "submitted"}

    @rule(place=places, group=groups)
    def change_the_readers(self, place, group):
        if sample := one_of(self.study.samples.filter(closed_at=None).order_by("pk"), place):
            samples.set_readers(sample=sample, readers=self.readers(group))
            self.forget_drafts()

    @rule(name=names, place=places)
    def leave_and_come_back(self, name, place):
        if sample := self.study.samples.filter(closed_at=None).order_by("pk").first():
            others = set(sample.readers.values_list("name", flat=True)) - {name}
            for group in (others, others | {name}):
                self.change_the_readers(0, group)
                self.agreement_counts_answers_as_they_stood()
            self.open_a_report_and_work(name, place, "answer", 1)

    @rule(place=places, act=st.sampled_from([samples.close_sample, samples.delete_sample]))
    def end_a_sample(self, place, act):
        if sample := one_of(self.study.samples.order_by("pk"), place):
            with suppress(InputError):
                act(sample=sample)

    @rule(
        name=names.filter(lambda name: name != "lead"),
        change=st.sampled_from(["hide", "retire", "annotator", "lead", "viewer"]),
    )
    def change_a_person(self, name, change):
        member = self.member(name)
        if change == "hide":
            people.set_reads_blind(member=member, reads_blind=member.adjudicates and not member.reads_blind)
        elif change == "retire":
            people.set_retired(member=member, retired=not member.retired)
        else:
            people.set_role(member=member, role=change)

    @rule(place=places, act=st.sampled_from(["adjudicate", "mend", "erase"]))
    def change_a_report(self, place, act):
        lead, report = self.member("lead"), one_of(self.study.reports.order_by("pk"), place)
        if act == "erase" and self.study.reports.count() > 1 and place > 3:
            erase_report(report=report, actor=lead)
        elif act == "mend" and self.task == "links" and report.revision == 1:
            pieces = mending.pieces_of(report.text, report.document.sentences, [], "en")
            cut = mending.cut(report.text, pieces, report.text.index("adenopathy"), "en")
            mend_split(report=report, pieces=cut, revision=1, actor=lead)
            for returned in self.answers().filter(report=report).exclude(returned=""):
                if returned.pk in self.acknowledged:
                    self.acknowledged[returned.pk] = ("draft", self.acknowledged[returned.pk][1])
        elif act == "adjudicate" and not blinding.is_blinded(lead, report, self.task):
            ruling = open_adjudication(member=lead, report=report, task=self.task)
            if self.task == "codes":
                annotations.submit(annotation=ruling, answer=CODES[0])
            else:
                annotations.submit(annotation=ruling, answer=ruling.answer)

    # Rule 1.

    @invariant()
    def acknowledged_work_is_stored(self):
        for answer in self.answers():
            if answer.pk in self.acknowledged:
                assert (answer.state, self.value(answer.standing)) == self.acknowledged[answer.pk]
            assert all(note in answer.note for note in self.notes.get(answer.pk, ()))

    # Rule 2.

    @invariant()
    def agreement_counts_answers_as_they_stood(self):
        own = {
            (answer.annotator_id, answer.report_id): answer
            for answer in self.answers().select_related("sample")
        }
        now = {key: self.value(answer.standing) for key, answer in own.items() if answer.state == "submitted"}
        submitted = self.study.annotations.filter(task=self.task, state="submitted")
        given = list(submitted.values_list("annotator", "report"))
        for member in self.study.members.filter(retired=False).select_related("study"):
            if any(who != member.pk and (member.pk, report) not in self.settled for who, report in given):
                others = blinding.visible_annotations(member, submitted).exclude(annotator=member)
                for report in others.values_list("report", flat=True):
                    self.settled.setdefault((member.pk, report), now.get((member.pk, report)))
        counted = {
            (each.annotator_id, each.report_id): self.value({"code": each.value, "links": each.value})
            for each in independent_answers(self.study, self.task, None)
        }
        for key, answer in own.items():
            if key in self.settled:
                # A lead can also follow unfinished work, so their answer may have stopped counting earlier.
                assert counted.get(key) == self.settled[key] or self.stopped_earlier(key, answer, counted)
                self.happened["revision"] += now.get(key) != counted.get(key)
            elif not self.stopped_earlier(key, answer, counted):
                assert counted.get(key) == now.get(key)

    def stopped_earlier(self, key, answer, counted):
        """Whether a closed sample or a view of unfinished work has fixed the answer. It then stays fixed."""
        if answer.independent is None:
            return False
        if (*key, "fixed") not in self.settled:
            drafts = self.answers().filter(report=answer.report_id, version__gt=0).exclude(pk=answer.pk)
            assert answer.in_closed_sample or (self.has_led(answer.annotator) and drafts.exists())
        return self.settled.setdefault((*key, "fixed"), counted.get(key)) == counted.get(key)

    def has_led(self, member):
        promoted = self.study.events.filter(
            kind="person.role_changed", detail__name=member.name, detail__role="lead"
        )
        return ROLES[member.name] == "lead" or promoted.exists()

    # Rule 3.

    @invariant()
    def derived_rows_follow_the_answers(self):
        states = {(each.annotator_id, each.report_id): each.state for each in self.answers()}
        tallies = Counter()
        for assignment in Assignment.objects.filter(report__study=self.study, task=self.task):
            state = states.get((assignment.annotator_id, assignment.report_id), "draft")
            assert (assignment.state or "draft", assignment.finished) == (state, state != "draft")
            tallies[assignment.annotator_id, state] += 1
        for queue in Queue.objects.filter(annotator__study=self.study, task=self.task):
            counts = [tallies[queue.annotator_id, state] for state in ("submitted", "skipped", "draft")]
            assert [queue.submitted, queue.skipped, queue.remaining] == counts

        def derived():
            disputes = self.study.disputes.order_by("report").values_list(
                "report", "score", "answers", "settled"
            )
            return list(self.study.references.order_by("report").values()), list(disputes)

        stored = derived()
        refresh_references(
            study=self.study, task=self.task, report_ids=self.study.reports.values_list("pk", flat=True)
        )
        assert derived() == stored

    @precondition(lambda self: len(self.tabs) >= self.tabs_when_compared + 3)
    @rule()
    def pages_and_downloads_agree(self):
        self.tabs_when_compared = len(self.tabs)
        client, lead = self.clients["lead"], self.member("lead")

        def rows(address):
            return list(csv.DictReader(io.StringIO(b"".join(client.get(address)).decode("utf-8-sig"))))

        exported = {
            (row["annotator"], row["id"], row["state"])
            for row in rows(f"/s/breast/export/file/?file={self.task}.csv")
            if row["adjudicated"] == "0"
        }
        visible = blinding.visible_annotations(lead, self.answers().filter(version__gt=0))
        assert exported == set(visible.values_list("annotator__name", "report__identifier", "state"))
        overview = next(
            each for each in client.get("/s/breast/").context["tasks"] if each["task"] == self.task
        )
        for reader, progress, _ in overview["readers"]:
            given = self.answers().filter(
                annotator=reader, report__in=reader.assignments.filter(task=self.task).values("report")
            )
            assert (progress.submitted, progress.skipped) == tuple(
                given.filter(state=state).count() for state in ("submitted", "skipped")
            )

        query = f"?task={self.task}&answers=all"
        page = client.get(f"/s/breast/agreement/{query}").context
        table = [
            row for row in rows(f"/s/breast/agreement/download/{query}&file=csv") if row["table"] == "readers"
        ]
        shown = {line.title: line.entries[0].value for line in page["main"].lines}
        assert shown == {row["row"]: int(row["value"]) for row in table if row["measure"] == "Reports"}
        counted = list(independent_answers(self.study, self.task, lead))
        per_report = Counter(each.report_id for each in counted)
        shared = Counter(each.annotator_id for each in counted if per_report[each.report_id] > 1)
        if shared:
            self.happened["agreement"] += 1
            expected = {member.name: shared[member.pk] for member in self.study.members.filter(pk__in=shared)}
            assert shown == expected | {"All": sum(readers > 1 for readers in per_report.values())}


@pytest.mark.parametrize("task", ["links", "codes"])
def test_the_three_rules_hold_whatever_people_do(transactional_db, task, in_full):
    examples = int(os.environ.get("RADLOOM_TEST_EXAMPLES", 15)) if in_full else 2
    machine = type("Machine", (ReadingStudy,), {"task": task, "happened": Counter()})
    run_state_machine_as_test(
        machine,
        settings=settings(
            derandomize=True,
            database=None,
            deadline=None,
            max_examples=examples,
            stateful_step_count=16,
            phases=[Phase.generate],
            suppress_health_check=list(HealthCheck),
        ),
    )
    # The run must have reached what the rules are about.
    wanted = ["revision", "agreement", ("submit", 200), ("skip", 409)] if in_full else [("submit", 200)]
    assert all(machine.happened[each] for each in wanted)
