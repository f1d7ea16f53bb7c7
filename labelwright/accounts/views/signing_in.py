from typing import Any

from axes.utils import reset as lift_lockout
from django.contrib import messages
from django.contrib.auth import views as auth_views
from django.contrib.auth.decorators import login_not_required
from django.contrib.messages.views import SuccessMessageMixin
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse_lazy
from django.utils.translation import gettext as _

from labelwright.accounts import first_admin
from labelwright.accounts.forms import ChangeForm, NewAccountForm, ResetForm
from labelwright.web.errors import error_response
from labelwright.web.requests import sign_in_as


class SignIn(auth_views.LoginView):
    template_name = "accounts/sign_in.html"
    redirect_authenticated_user = True

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs, needs_admin=first_admin.is_needed())


class _NewPassword(SuccessMessageMixin):
    """Whoever knew the old password could have made a token with it. Django ends the other sessions."""

    @transaction.atomic
    def form_valid(self, form: Any) -> HttpResponse:
        self._had_tokens = bool(form.user.api_tokens.all().delete()[0])
        return super().form_valid(form)

    def get_success_message(self, cleaned_data: dict[str, str]) -> str:
        if self._had_tokens:
            return _("Your password is changed, and your API tokens are revoked. Make new ones.")
        return _("Your password is changed.")


class ChangePassword(_NewPassword, auth_views.PasswordChangeView):
    template_name = "accounts/password.html"
    form_class = ChangeForm
    success_url = reverse_lazy("projects:home")


class ResetPassword(_NewPassword, auth_views.PasswordResetConfirmView):
    template_name = "accounts/reset.html"
    form_class = ResetForm
    success_url = reverse_lazy("accounts:sign_in")

    def form_valid(self, form: Any) -> HttpResponse:
        lift_lockout(username=form.user.username)
        return super().form_valid(form)


def locked_out(request: HttpRequest, *args: Any) -> HttpResponse:
    text = _("There were too many wrong passwords for this name. Try again in five minutes.")
    return error_response(request, 429, _("Please wait"), text)


@login_not_required
def create_first_admin(request: HttpRequest, token: str) -> HttpResponse:
    if first_admin.link_is_valid(token):
        form = NewAccountForm(request.POST or None)
        if not form.is_valid():
            return render(request, "accounts/first_admin.html", {"form": form})
        if user := first_admin.create(form):
            sign_in_as(request, user)
            return redirect("projects:home")
    messages.error(request, _("That link has been used, or is not the one that the server printed."))
    return redirect("accounts:sign_in")
