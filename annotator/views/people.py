"""A study's people: adding them, their roles, and their sign-in links."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path, reverse

from annotator.actions import people
from annotator.models import Member, Role
from annotator.once import secret_of, sending_of
from annotator.queries.access import LEADS, known_login, live_invitation, may_reset
from annotator.views.base import study_view, user_of, whole_number
from classifier.errors import InputError

# In the session, for a client that loads the list of people without following the redirect to it.
NEW_LINK = "new_link"


class PersonForm(forms.Form):
    name = forms.CharField(
        label="Login name", max_length=150, widget=forms.TextInput({"placeholder": "reader-1"})
    )
    role = forms.ChoiceField(choices=Role.choices, initial=Role.ANNOTATOR)


def _with_new_link(request: HttpRequest, person: Member, actor: Member) -> HttpResponse:
    """The address names the sending, from which the page works the link out again as often as it is loaded."""
    sending = request.session[NEW_LINK] = sending_of(request)
    people.invite_member(member=person, actor=actor, token=secret_of(request, sending))
    return redirect(f"{reverse('people', args=[actor.study.slug])}?link={sending}")


def _link_shown(request: HttpRequest, member: Member) -> dict[str, str] | None:
    token = secret_of(request, request.GET.get("link", request.session.pop(NEW_LINK, "")))
    invitation = people.invitation_for(token) if request.method == "GET" else None
    if invitation and (person := member.study.members.filter(user=invitation.user).first()):
        return {"name": person.name, "url": request.build_absolute_uri(reverse("welcome", args=[token]))}
    return None


def _added(request: HttpRequest, person: Member, actor: Member) -> HttpResponse:
    user = person.user
    assert user is not None
    if not user.is_unclaimed:
        messages.success(request, f"{person} can now open this study with the login that they have.")
    elif live_invitation(user=user):
        messages.success(
            request, f"{person} is added. The link that they were given before opens this study too."
        )
    elif may_reset(user_of(request), user):
        return _with_new_link(request, person, actor)
    else:
        messages.warning(
            request, f"{person} is added, but has no password yet. An administrator can make them a link."
        )
    return redirect("people", actor.study.slug)


@study_view(LEADS, "GET POST")
def members(request: HttpRequest, member: Member) -> HttpResponse:
    study, form = member.study, PersonForm(request.POST or None)
    if form.is_valid():
        keys = {name: whole_number(request.POST.get(name)) for name in ("same_as", "place")}
        try:
            person = people.add_person(study=study, actor=member, **keys, **form.cleaned_data)
        except people.LoginExists as found:
            login = known_login(user_of(request), found.user)
            return render(
                request, "people/existing.html", {"login": login, "role": form.cleaned_data["role"], **keys}
            )
        except InputError as error:
            form.add_error("name", str(error))
        else:
            return _added(request, person, member)
    context = {
        "form": form,
        "link": _link_shown(request, member),
        "people": study.members.exclude(user=None).select_related("user").order_by("retired", "name"),
        "awaiting": study.members.filter(user=None, admitted_at__isnull=False).order_by("retired", "name"),
        "others": study.members.filter(user=None, admitted_at=None).order_by("name"),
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
    return _with_new_link(request, get_object_or_404(member.study.members, pk=member_id), member)


urlpatterns = [
    path("people/", members, name="people"),
    path("people/<int:member_id>/", change, name="people-change"),
    path("people/<int:member_id>/link/", link, name="people-link"),
]
