from django import forms
from django.utils.translation import gettext_lazy as _

from labelwright.projects.models import Role


class ProjectNameForm(forms.Form):
    name = forms.CharField(label=_("Project name"), max_length=200)


class RoleForm(forms.Form):
    role = forms.ChoiceField(label=_("Role"), choices=Role.choices, initial=Role.ANALYST)


class InvitationForm(RoleForm):
    note = forms.CharField(label=_("For whom (optional)"), max_length=100, required=False)
