from datetime import timedelta

import pytest
from django.db.models import F
from django.db.models.sql.compiler import SQLCompiler
from django.forms.models import model_to_dict
from django.utils import timezone

from annotator.actions import rows
from annotator.models import Annotation, Event, Member, Report, Study
from annotator.queries import blinding
from annotator.queries.compiled import Update, compiled, compiled_update
from tests.factories import answer, make_member


def answers_among(*, reports, before):
    found = Annotation.objects.filter(report__in=reports, updated_at__lt=before, code__contains="5.3")
    return found.select_related("report", "sample").annotate(name=F("annotator__name")).order_by("pk")


def in_full(annotation):
    return model_to_dict(annotation), model_to_dict(annotation.report), annotation.sample, annotation.name


@pytest.mark.parametrize("length", [0, 1, 3, 4, 40])
def test_it_gives_what_the_queryset_gives(reader, reports, length):
    for report in reports[:4]:
        answer(reader, report, code="05.311")
    keys = [reports[0].pk + place for place in range(length)]
    for before, count in [(timezone.now(), min(length, 4)), (timezone.now() - timedelta(hours=1), 0)]:
        found = compiled(answers_among)(reports=keys, before=before)
        assert len(found) == count
        assert list(map(in_full, found)) == list(map(in_full, answers_among(reports=keys, before=before)))


def test_it_is_compiled_once_and_keeps_no_result(study, reports, monkeypatch):
    labels = compiled(lambda *, key: Report.objects.filter(pk=key).values_list("label", flat=True))
    relabel = compiled_update(lambda *, key, label: Update(Report.objects.filter(pk=key), {"label": label}))
    assert labels(key=reports[0].pk) == [reports[0].label]
    assert relabel(key=reports[1].pk, label="a%s'") == 1
    monkeypatch.setattr(SQLCompiler, "as_sql", None)
    assert relabel(key=reports[0].pk, label="other") == 1
    assert [labels(key=each.pk) for each in reports[:2]] == [["other"], ["a%s'"]]
    assert labels(key=10**30) == labels(key=-(10**30)) == []


def test_only_what_can_be_told_apart_shapes_a_query(study):
    with pytest.raises(TypeError, match="Study"):
        compiled(lambda study: study.reports.all())(study)


def test_a_change_to_a_member_or_their_study_holds_at_once(study, reports):
    member = make_member(study, "ada")

    def is_blinded():
        # As another server would read it.
        return blinding.is_blinded(Member.objects.get(pk=member.pk), reports[0], "links")

    member.assignments.all().delete()
    assert is_blinded()
    Study.objects.update(open_tasks=[])
    assert not is_blinded()
    Study.objects.update(open_tasks=["links"])
    assert is_blinded()
    Member.objects.filter(pk=member.pk).update(role="lead")
    assert not is_blinded()


def test_a_row_is_written_as_the_model_would_write_it(study, reader):
    fields = {"study": study, "actor": reader, "kind": "tested", "detail": {"words": ["Forlì", None, 1.5]}}
    quick, usual = Event(**fields), Event.objects.create(**fields)
    rows.insert(quick)
    stored = Event.objects.get(pk=quick.pk)
    assert model_to_dict(stored, exclude=["id"]) == model_to_dict(usual, exclude=["id"])
    assert stored.at == quick.at
    quick.actor, quick.detail, quick.kind = None, [], "not stored"
    rows.update(quick, ["actor", "detail"])
    assert Event.objects.values_list("actor", "detail", "kind").get(pk=quick.pk) == (None, [], "tested")
    rows.delete_all(Event, [quick.pk])
    assert list(Event.objects.filter(kind="tested")) == [usual]
