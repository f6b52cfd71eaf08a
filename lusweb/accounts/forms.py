from typing import Any, cast

from django import forms
from django.contrib.auth.forms import SetPasswordForm, UserCreationForm
from django.db.models import QuerySet

from lusweb.accounts.models import Role, Service, User

MOST_LETTERHEAD_LINES = 6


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


class PersonForm(Plain, forms.ModelForm):
    class Meta:
        model = User
        fields = ["name", "email", "phone"]
        widgets = {"phone": forms.TelInput}
        help_texts = {"email": "For password links and alerts."}


class PhoneForm(Plain, forms.ModelForm):
    class Meta:
        model = User
        fields = ["phone"]
        widgets = {"phone": forms.TelInput(attrs={"autocomplete": "tel"})}


class RolesForm(Plain, forms.Form):
    role = forms.MultipleChoiceField(
        label="Roles",
        choices=Role.choices,
        widget=forms.CheckboxSelectMultiple(attrs={"class": "roles"}),
        error_messages={"required": "Choose at least one role."},
    )


class InviteForm(PersonForm):
    role = RolesForm.base_fields["role"]

    class Meta(PersonForm.Meta):
        fields = ["name", "username", "email", "phone"]
        labels = {"username": "User name"}
        help_texts = PersonForm.Meta.help_texts | {"username": ""}

    def clean_username(self) -> str:
        """A leaver keeps theirs, since the audit log names people by it."""
        username = self.cleaned_data["username"].lower()
        if User.objects.filter(username__iexact=username).exists():
            raise forms.ValidationError(
                "This user name is taken, by someone who works here or once did. Choose another."
            )
        return username


class _Person(forms.ModelChoiceField):
    def label_from_instance(self, user: Any) -> str:
        return " · ".join(filter(None, (user.name, user.username, user.email)))


class ColleagueForm(Plain, forms.Form):
    person = _Person(User.objects.none(), empty_label="Choose…")
    role = RolesForm.base_fields["role"]

    def __init__(self, data: Any, *, known: QuerySet[User]) -> None:
        super().__init__(data, prefix="colleague")
        cast(_Person, self.fields["person"]).queryset = known


class NewServiceForm(Plain, forms.Form):
    name = forms.CharField(label="Name of the new service", max_length=120)


class ServiceForm(Plain, forms.ModelForm):
    class Meta:
        model = Service
        fields = ["name", "on_call_number", "letterhead", "blind_percent", "keep_surround"]
        labels = {"on_call_number": "On-call number"}
        widgets = {"letterhead": forms.Textarea(attrs={"rows": 4})}

    def clean_letterhead(self) -> str:
        lines = self.cleaned_data["letterhead"].splitlines()
        if len(lines) > MOST_LETTERHEAD_LINES:
            raise forms.ValidationError(f"This has {len(lines)} lines, and only six fit.")
        return "\n".join(lines)


class TargetsForm(Plain, forms.ModelForm):
    class Meta:
        model = Service
        fields = Service.BY_PRIORITY[::-1]
        widgets = dict.fromkeys(fields, forms.NumberInput(attrs={"inputmode": "numeric"}))

    def clean(self) -> None:
        """Or raising an exam's priority would give it more time."""
        minutes = [self.cleaned_data[name] for name in self.fields if name in self.cleaned_data]
        if minutes != sorted(minutes):
            raise forms.ValidationError("A more urgent exam cannot have a longer target.")


class ForgottenForm(Plain, forms.Form):
    username = forms.CharField(label="User name", max_length=150)


class TokenForm(Plain, forms.Form):
    name = forms.CharField(label="What it is for", max_length=80)
    days = forms.TypedChoiceField(
        label="Lasts", coerce=int, choices=[(days, f"{days} days") for days in (30, 90, 365)]
    )
