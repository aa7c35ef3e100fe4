from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import path

from annotator.models import Member
from annotator.queries.access import EVERYONE
from annotator.views.base import study_view


def home(request: HttpRequest) -> HttpResponse:
    return render(request, "base.html")


@study_view(EVERYONE)
def overview(request: HttpRequest, member: Member) -> HttpResponse:
    return render(request, "base.html")


urlpatterns = [path("", home, name="home"), path("s/<slug:study>/", overview, name="study")]
