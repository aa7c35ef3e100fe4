import pytest
from rest_framework.test import APIClient

from annotator.actions.tokens import create_token


class Caller:
    """Calls one study's routes with a member's token."""

    def __init__(self, member, **token):
        self.secret = create_token(user=member.user, name="script", **{"may_write": True, **token})
        self.client = APIClient(enforce_csrf_checks=True)
        self.client.credentials(HTTP_AUTHORIZATION=f"Bearer {self.secret}")
        self.base = f"/api/v1/studies/{member.study.slug}/"

    def get(self, route, **query):
        return self.client.get(self.base + route, query)

    def rows(self, route, **query):
        return self.get(route, **query).json()["results"]

    def post(self, route, body=None):
        return self.client.post(self.base + route, body, format="json")

    def put(self, route, body):
        return self.client.put(self.base + route, body, format="json")


@pytest.fixture
def api():
    return Caller
