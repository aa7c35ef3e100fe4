"""A study's people: adding them, their roles, and their sign-in links."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse

from annotator.actions import people
from annotator.models import Member, Role
from annotator.queries.access import LEADS, may_reset
from annotator.views.base import study_view, user_of
from classifier.errors import InputError

# Links wait in the session until the next page shows them, so that reloading it makes no new one.
LINKS = "sign_in_links"


class PersonForm(forms.Form):
    name = forms.CharField(
        label="Login name", max_length=150, widget=forms.TextInput({"placeholder": "reader-1"})
    )
    role = forms.ChoiceField(choices=Role.choices, initial=Role.ANNOTATOR)


def _make_link(request: HttpRequest, person: Member, actor: Member) -> None:
    url = request.build_absolute_uri(
        reverse("welcome", args=[people.invite_member(member=person, actor=actor)])
    )
    request.session[LINKS] = {"study": actor.study_id, "name": person.name, "url": url}


@study_view(LEADS, "GET POST")
def members(request: HttpRequest, member: Member) -> HttpResponse:
    study, form = member.study, PersonForm(request.POST or None)
    if form.is_valid():
        try:
            person = people.add_person(study=study, actor=member, **form.cleaned_data)
        except InputError as error:
            form.add_error("name", str(error))
        else:
            assert person.user is not None
            if not person.user.has_usable_password() and may_reset(user_of(request), person.user):
                _make_link(request, person, member)
            else:
                messages.warning(
                    request, f"{person} already had a login here, and can now open this study with it."
                )
            return redirect("people", study.slug)
    link = request.session.pop(LINKS, None)
    context = {
        "form": form,
        "link": link if link and link["study"] == study.pk else None,
        "people": study.members.exclude(user=None).select_related("user").order_by("retired", "name"),
        "others": study.members.filter(user=None).order_by("name"),
        "roles": Role.choices,
        "unsampled": study.samples.filter(closed_at=None).exists(),
    }
    return render(request, "people/list.html", context)


@study_view(LEADS, "POST")
def change(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    person = get_object_or_404(member.study.members, pk=member_id)
    if request.POST.get("role") in Role.values:
        people.set_role(member=person, role=request.POST["role"], actor=member)
        messages.success(request, f"{person} now has the role {person.role}.")
    elif "retired" in request.POST:
        people.set_retired(member=person, retired=request.POST["retired"] == "yes", actor=member)
        messages.success(
            request, f"{person} is retired. Their answers stay." if person.retired else f"{person} is back."
        )
    else:
        raise InputError("Choose a role.")
    return redirect("home") if person == member else redirect("people", member.study.slug)


@study_view(LEADS, "POST")
def link(request: HttpRequest, member: Member, member_id: int) -> HttpResponse:
    _make_link(request, get_object_or_404(member.study.members, pk=member_id), member)
    return redirect("people", member.study.slug)


urlpatterns = [
    path("people/", members, name="people"),
    path("people/<int:member_id>/", change, name="people-change"),
    path("people/<int:member_id>/link/", link, name="people-link"),
]
