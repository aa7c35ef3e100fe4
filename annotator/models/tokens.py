import hashlib

from django.db import models


def token_digest(secret: str) -> str:
    """A token is 256 random bits, so a fast hash is enough."""
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class ApiToken(models.Model):
    """Lets a program act with a user's access. Only the token's hash is kept."""

    user = models.ForeignKey("User", models.CASCADE, related_name="api_tokens")
    name = models.CharField(max_length=100)
    digest = models.CharField(max_length=64, unique=True)
    # Its last characters, by which its owner can tell it from their others.
    ending = models.CharField(max_length=4)
    # Unset, it opens every study of its user.
    study = models.ForeignKey("Study", models.CASCADE, null=True, blank=True, related_name="+")
    may_write = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)
    expires_at = models.DateTimeField(null=True)
    used_at = models.DateTimeField(null=True)
    revoked_at = models.DateTimeField(null=True)
