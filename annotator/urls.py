from django.urls import include, path, register_converter
from django.urls.converters import StringConverter


class TaskConverter(StringConverter):
    regex = "(?:links|codes)"


register_converter(TaskConverter, "task")

# The modules of annotator.views, by where their routes stand. Those most used come first.
IN_A_STUDY = (
    "saving linking coding "
    "reports reading remarks agreement adjudication imports later_versions exports people samples guideline history "
    "splits headers models link_evaluation code_evaluation scheme trends archive miscoded completeness mining "
    "jobs privacy"
)
AT_THE_ROOT = "studies moving accounts tokens health"

urlpatterns = [
    *(path("", include(f"annotator.views.{name}")) for name in AT_THE_ROOT.split()),
    path(
        "s/<slug:study>/",
        include([path("", include(f"annotator.views.{name}")) for name in IN_A_STUDY.split()]),
    ),
    path("api/", include("annotator.api.urls")),
]
handler400 = "annotator.views.errors.bad_request"
handler403 = "annotator.views.errors.forbidden"
handler404 = "annotator.views.errors.not_found"
handler500 = "annotator.views.errors.server_error"
