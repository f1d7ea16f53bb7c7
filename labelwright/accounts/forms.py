"""Django's account forms, with shorter help."""

from typing import Any

from django import forms
from django.contrib.auth import forms as auth_forms
from django.utils.translation import gettext_lazy as _

_PASSWORD_HELP = _("At least 8 characters, and not a common one.")


def _shorten_help(password: forms.Field, again: forms.Field) -> None:
    password.help_text, again.help_text = _PASSWORD_HELP, ""


class NewAccountForm(auth_forms.UserCreationForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["username"].help_text = _("One word. Colleagues see it beside your work.")
        _shorten_help(self.fields["password1"], self.fields["password2"])


class ResetForm(auth_forms.SetPasswordForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["new_password1"].widget.attrs["autofocus"] = True
        _shorten_help(self.fields["new_password1"], self.fields["new_password2"])


class ChangeForm(auth_forms.PasswordChangeForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        _shorten_help(self.fields["new_password1"], self.fields["new_password2"])


class TokenForm(forms.Form):
    name = forms.CharField(label=_("What it is for"), max_length=100)
