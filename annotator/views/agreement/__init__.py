"""The agreement report. One stored shape, `AgreementReport`, gives the page, the files and frozen copies."""

from django.urls import path

from annotator.views.agreement import pages

urlpatterns = [
    path("agreement/", pages.report_page, name="agreement"),
    path("agreement/reports/", pages.reports_page, name="agreement-reports"),
    path("agreement/download/", pages.report_file, name="agreement-download"),
    path("agreement/ask-model/", pages.start_asking, name="agreement-ask"),
    path("agreement/freeze/", pages.freeze, name="agreement-freeze"),
    path("agreement/frozen/<int:analysis_id>/", pages.frozen_page, name="agreement-frozen"),
]
