from django.db import models


class Receipt(models.Model):
    """That a form has been sent, and what came of it, so that sending it again gives the same reply."""

    # A keyed hash of the session, the address and all that was entered.
    key = models.CharField(max_length=64, primary_key=True)
    # Where the reply led. Blank while the first sending is being carried out.
    location = models.TextField(blank=True)
    # Each is a level, a text and its tags.
    messages = models.JSONField(default=list)
    created_at = models.DateTimeField(auto_now_add=True, db_index=True)
