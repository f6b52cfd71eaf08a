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
        help_texts = {"username": "", "email": "Urgent findings that go unanswered are sent here."}

    def clean_username(self) -> str:
        username = self.cleaned_data["username"].lower()
        if User.objects.filter(username__iexact=username).exists():
            raise forms.ValidationError("This user name is taken.")
        return username


class ServiceForm(forms.ModelForm):
    class Meta:
        model = Service
        fields = ["name", "on_call_number", "blind_percent", "keep_surround"]
