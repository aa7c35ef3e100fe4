from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.urls import include, path
from django.views.generic import TemplateView
from drf_spectacular.views import SpectacularAPIView

from annotator.api import annotations, jobs, reports, studies, suggestions

IN_A_STUDY = [
    path("", studies.OneStudy.as_view(), name="api-study"),
    path("samples/", studies.Samples.as_view(), name="api-samples"),
    path("agreement/", studies.Agreement.as_view(), name="api-agreement"),
    path("reports/<int:report_id>/", reports.OneReport.as_view(), name="api-report"),
    path("reports/<int:report_id>/answers/<str:task>/", annotations.OwnAnswer.as_view(), name="api-answer"),
    path(
        "reports/<int:report_id>/suggestions/", suggestions.ReportSuggestions.as_view(), name="api-suggestion"
    ),
    path("annotations/", annotations.Annotations.as_view(), name="api-annotations"),
    path("references/", annotations.References.as_view(), name="api-references"),
    path("suggestions/", suggestions.SuggestionList.as_view(), name="api-suggestions"),
    path("jobs/", jobs.Jobs.as_view(), name="api-jobs"),
    path("jobs/<int:job_id>/", jobs.OneJob.as_view(), name="api-job"),
    path("jobs/<int:job_id>/cancel/", jobs.CancelJob.as_view(), name="api-job-cancel"),
    path("jobs/<int:job_id>/resume/", jobs.ResumeJob.as_view(), name="api-job-resume"),
]


def routes(added: list[Any]) -> list[Any]:
    """`added` are the features' routes within a study."""
    return [
        path("", TemplateView.as_view(template_name="api/docs.html"), name="api-docs"),
        path("schema/", login_not_required(SpectacularAPIView.as_view()), name="api-schema"),
        path("v1/studies/", studies.Studies.as_view(), name="api-studies"),
        path("v1/studies/<slug:study>/", include(IN_A_STUDY + added)),
    ]
