from django import forms
from django.contrib.auth.forms import UserCreationForm

from lusweb.accounts.models import Role, Service, User


class FirstAdminForm(UserCreationForm):
    service = forms.CharField(label="Name of your care service", max_length=120)
    field_order = ["service"]

    class Meta:
        model = User
        fields = ["name", "username", "email"]
        help_texts = {"username": ""}


class InviteForm(forms.ModelForm):
    role = forms.ChoiceField(choices=Role.choices)

    class Meta:
        model = User
        fields = ["name", "username", "email"]
        help_texts = {
            "username": "",
            "email": "For password links, and urgent findings that go unanswered.",
        }

    def clean_username(self) -> str:
        username = self.cleaned_data["username"].lower()
        if User.objects.filter(username__iexact=username).exists():
            raise forms.ValidationError("This user name is taken.")
        return username


class ServiceForm(forms.ModelForm):
    class Meta:
        model = Service
        fields = ["name", "on_call_number", "blind_percent", "keep_surround"]


class ForgottenForm(forms.Form):
    username = forms.CharField(label="User name", max_length=150)


class TokenForm(forms.Form):
    name = forms.CharField(label="What it is for", max_length=80)
    days = forms.TypedChoiceField(
        label="Lasts", coerce=int, choices=[(days, f"{days} days") for days in (30, 90, 365)]
    )
