"""The page on which someone makes and revokes their API tokens."""

from typing import Any, cast

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import path
from django.views.decorators.http import require_http_methods, require_POST

from annotator.actions.tokens import create_token, live_tokens, revoke_token
from annotator.models import Study, User
from annotator.once import secret_of, sending_of
from annotator.queries.access import studies_of, token_opens
from annotator.views.base import user_of
from classifier.errors import InputError


class TokenForm(forms.Form):
    name = forms.CharField(label="What is it for?", max_length=100)
    study = forms.ModelChoiceField(
        Study.objects.none(),
        required=False,
        empty_label="All my studies",
        help_text="A study that you are added to later needs a new token.",
    )
    days = forms.TypedChoiceField(
        label="Expires",
        choices=[(30, "In 30 days"), (365, "In a year"), (0, "Never")],
        coerce=int,
        initial=365,
    )
    may_write = forms.BooleanField(
        label="It may make changes",
        help_text="Such as saving answers or starting jobs. Asking for suggestions does not need this.",
        required=False,
    )

    def __init__(self, user: User, *args: Any) -> None:
        super().__init__(*args)
        cast(forms.ModelChoiceField, self.fields["study"]).queryset = studies_of(user)


@require_http_methods(["GET", "POST"])
def tokens(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form = TokenForm(user, request.POST or None)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        # Shown in this reply and not after a redirect, so that the secret is never in the session.
        try:
            secret = create_token(
                user=user, random=secret_of(request, sending_of(request)), **form.cleaned_data
            )
            context = {"secret": secret, "form": TokenForm(user)}
        except InputError as error:
            form.add_error(None, str(error))
    own = live_tokens().filter(user=user).select_related("study").order_by("-pk")
    rows = [(token, token_opens(token, studies_of(user))) for token in own]
    return render(request, "tokens/tokens.html", {**context, "tokens": rows})


@require_POST
def revoke(request: HttpRequest, token_id: int) -> HttpResponse:
    token = get_object_or_404(user_of(request).api_tokens, pk=token_id)
    revoke_token(token=token)
    messages.success(request, f'The token "{token.name}" no longer works.')
    return redirect("tokens")


urlpatterns = [
    path("account/tokens/", tokens, name="tokens"),
    path("account/tokens/<int:token_id>/revoke/", revoke, name="tokens-revoke"),
]
