from typing import Any

from django import forms
from django.contrib.auth.forms import SetPasswordForm, UserCreationForm

from lusweb.accounts.models import Role, Service, User


class Plain(forms.BaseForm):
    """Labels as on every other page: with no colon."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.label_suffix = ""


class PasswordForm(Plain, SetPasswordForm):
    pass


class FirstAdminForm(Plain, UserCreationForm):
    service = forms.CharField(label="Name of your care service", max_length=120)
    field_order = ["service"]

    class Meta:
        model = User
        fields = ["name", "username", "email"]
        labels = {"username": "User name"}
        help_texts = {"username": ""}


class InviteForm(Plain, forms.ModelForm):
    role = forms.ChoiceField(choices=Role.choices)

    class Meta:
        model = User
        fields = ["name", "username", "email"]
        labels = {"username": "User name"}
        help_texts = {
            "username": "",
            "email": "For password links, and urgent findings that go unanswered.",
        }

    def clean_username(self) -> str:
        username = self.cleaned_data["username"].lower()
        if User.objects.filter(username__iexact=username).exists():
            raise forms.ValidationError("This user name is taken.")
        return username


class ServiceForm(Plain, forms.ModelForm):
    class Meta:
        model = Service
        fields = ["name", "on_call_number", "blind_percent", "keep_surround"]
        labels = {"on_call_number": "On-call number"}


class ForgottenForm(Plain, forms.Form):
    username = forms.CharField(label="User name", max_length=150)


class TokenForm(Plain, forms.Form):
    name = forms.CharField(label="What it is for", max_length=80)
    days = forms.TypedChoiceField(
        label="Lasts", coerce=int, choices=[(days, f"{days} days") for days in (30, 90, 365)]
    )
