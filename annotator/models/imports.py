from django.db import models


class Import(models.Model):
    """One run of an import."""

    study = models.ForeignKey("Study", models.CASCADE, related_name="imports")
    created_at = models.DateTimeField(auto_now_add=True)
