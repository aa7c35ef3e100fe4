"""The Import page, an upload's preview, and the later versions that wait for a lead."""

from annotator.features.importing.pages import later_versions, uploads

urlpatterns = [*uploads.urlpatterns, *later_versions.urlpatterns]
