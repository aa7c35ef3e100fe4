from django.shortcuts import render
from django.urls import path

from annotator import urls
from annotator.queries.access import EVERYONE
from annotator.views.base import study_view


@study_view(EVERYONE)
def empty(request, member):
    return render(request, "base.html")


urlpatterns = [path("s/<slug:study>/empty/", empty, name="empty"), *urls.urlpatterns]
