"""Signing in and out, one-time links, and a person's own settings."""

from typing import Any

from django import forms
from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth import views as auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.forms import AuthenticationForm, PasswordChangeForm, SetPasswordForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import include, path
from django.views.decorators.http import require_http_methods, require_POST

from annotator.actions import people
from annotator.actions.tokens import live_tokens
from annotator.lockouts import counted_under
from annotator.models import User
from annotator.views.base import user_of
from classifier.errors import InputError

THEMES = ("auto", "light", "dark")


class LoginForm(AuthenticationForm):
    error_messages = {
        **AuthenticationForm.error_messages,
        "invalid_login": "That name and password do not match. Check both and try again.",
    }

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].label = "Login name"

    def clean_username(self) -> str:
        """A tablet capitalises the first letter, and no two logins differ only in case."""
        typed = self.cleaned_data["username"]
        return User.objects.filter(username__iexact=typed).values_list("username", flat=True).first() or typed


def attempted_name(request: HttpRequest, credentials: dict[str, Any] | None) -> str:
    """What failed attempts are counted under."""
    name = (credentials or {}).get("username") or request.POST.get("username", "")
    return counted_under(name)


def is_single_sign_on(request: HttpRequest, credentials: dict[str, Any] | None) -> bool:
    """The provider does its own throttling. Counted here, these attempts would all share an empty name."""
    return request.resolver_match is not None and request.resolver_match.url_name == "sso-callback"


def locked_out(request: HttpRequest, *details: Any) -> HttpResponse:
    minutes = int(settings.AXES_COOLOFF_TIME.total_seconds() / 60)
    reason = (
        f"There have been too many wrong passwords for this name. Try again in {minutes} minutes, "
        "or ask your study's lead for a link to choose a new one."
    )
    return render(request, "error.html", {"title": "Please wait", "reason": reason}, status=429)


sign_in = auth.LoginView.as_view(
    template_name="accounts/login.html",
    authentication_form=LoginForm,
    extra_context={"single_sign_on": bool(settings.OIDC_ISSUER), "passwords": settings.PASSWORD_LOGIN},
)
sign_in.repeatable = True  # type: ignore[attr-defined]


class WelcomeForm(SetPasswordForm):
    def __init__(self, user: User | None, *args: Any) -> None:
        super().__init__(user or User(), *args)
        self.fields["new_password1"].label = "Password"
        self.fields["new_password1"].help_text = "At least 10 characters, and not a common one."
        self.fields["new_password2"].label = "The same again"
        self.fields["new_password2"].help_text = ""
        if user is None:
            self.fields = {"name": forms.CharField(label="Login name", max_length=150), **self.fields}


@login_not_required
@require_http_methods(["GET", "POST"])
def welcome(request: HttpRequest, token: str) -> HttpResponse:
    invitation = people.invitation_for(token)
    if invitation is None and request.method == "POST" and request.user.is_authenticated:
        # A second click, after the first had signed them in.
        return redirect("home")
    if invitation is None:
        reason = "This link has been used or has expired. Ask the study's lead for a new one."
        return render(
            request, "error.html", {"title": "The link no longer works", "reason": reason}, status=410
        )
    form = WelcomeForm(invitation.user, request.POST or None)
    if form.is_valid():
        try:
            user = people.accept_invitation(
                invitation=invitation,
                password=form.cleaned_data["new_password1"],
                name=form.cleaned_data.get("name", ""),
            )
        except InputError as error:
            form.add_error(None, str(error))
        else:
            login(request, user, backend="django.contrib.auth.backends.ModelBackend")
            return redirect("home")
    return render(request, "accounts/welcome.html", {"form": form, "invited": invitation.user})


class AccountForm(PasswordChangeForm):
    def __init__(self, user: User, *args: Any) -> None:
        super().__init__(user, *args)
        self.fields["new_password1"].help_text = "At least 10 characters, and not a common one."
        self.fields["old_password"].widget.attrs.pop("autofocus")
        if live_tokens().filter(user=user).exists():
            self.fields["keep_tokens"] = forms.BooleanField(
                label="Keep my API tokens working",
                required=False,
                help_text="Tick this only if nobody else has known your password.",
            )


@require_http_methods(["GET", "POST"])
def account(request: HttpRequest) -> HttpResponse:
    user = user_of(request)
    form = AccountForm(user, request.POST or None)
    if form.is_valid():
        update_session_auth_hash(request, form.save())
        keep_tokens = form.cleaned_data.get("keep_tokens", False)
        people.close_other_ways_in(user=user, keep_tokens=keep_tokens)
        revoked = (
            " Your API tokens have been revoked." if "keep_tokens" in form.fields and not keep_tokens else ""
        )
        messages.success(request, f"Your password has been changed.{revoked}")
        return redirect("account")
    return render(request, "accounts/account.html", {"form": form})


@require_POST
def theme(request: HttpRequest) -> HttpResponse:
    if request.POST.get("theme") not in THEMES:
        return HttpResponse("The theme is auto, light or dark.", status=400, content_type="text/plain")
    people.set_preference(user=user_of(request), name="theme", value=request.POST["theme"])
    return HttpResponse(status=204)


urlpatterns = [
    path("login/", sign_in, name="login"),
    path("logout/", login_not_required(auth.LogoutView.as_view()), name="logout"),
    path("welcome/<str:token>/", welcome, name="welcome"),
    path("account/", account, name="account"),
    path("account/theme/", theme, name="theme"),
]
if settings.OIDC_ISSUER:
    urlpatterns.append(path("", include("annotator.views.sso")))  # type: ignore[arg-type]
