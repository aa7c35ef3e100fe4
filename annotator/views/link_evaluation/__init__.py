from django.urls import path

from annotator.views.link_evaluation import pages

urlpatterns = [
    path("evaluation/links/", pages.cross_validation, name="evaluation-links"),
    path("evaluation/links/start/", pages.start, name="evaluation-links-start"),
    path("evaluation/links/figures/<slug:name>.svg", pages.figure, name="evaluation-links-figure"),
    path("evaluation/links/tables.xlsx", pages.workbook, name="evaluation-links-workbook"),
    path("evaluation/links/samples/", pages.samples, name="evaluation-links-samples"),
    path("evaluation/links/samples/start/", pages.start_transfer, name="evaluation-links-transfer"),
]
