import secrets
from collections.abc import Collection
from datetime import timedelta
from functools import cached_property
from uuid import UUID

from django.contrib.auth.models import AbstractUser
from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models

from lusweb.storage.models import Record

# What a `tel:` link can dial, and the punctuation that people write between the digits.
DIALLABLE = RegexValidator(
    r"^\+?[ ()./-]*([0-9][ ()./-]*){3,15}\Z", "Give one phone number, such as +44 7700 900123."
)


class Role(models.TextChoices):
    NURSE = "nurse"
    PHYSICIAN = "physician"
    ADMIN = "admin"


def is_never_blind(roles: Collection[str]) -> bool:
    return Role.ADMIN in roles and Role.PHYSICIAN not in roles


def new_pseudonym_key() -> str:
    return secrets.token_hex(32)


def _target(label: str, minutes: int) -> "models.IntegerField[int, int]":
    limits = [MinValueValidator(1), MaxValueValidator(7 * 24 * 60)]
    return models.IntegerField(f"{label} (minutes)", default=minutes, validators=limits)


class ResponseTargets(Record):
    """How soon after its arrival an exam of each priority should be read."""

    BY_PRIORITY = ("routine_minutes", "soon_minutes", "urgent_minutes", "emergency_minutes")

    routine_minutes = _target("routine", 24 * 60)
    soon_minutes = _target("soon", 4 * 60)
    urgent_minutes = _target("urgent", 60)
    emergency_minutes = _target("emergency", 15)

    class Meta:
        abstract = True

    def read_within(self, priority: int) -> timedelta:
        return timedelta(minutes=getattr(self, self.BY_PRIORITY[priority]))


class Service(ResponseTargets):
    """A care service. Nothing in one is visible from another."""

    name = models.CharField(max_length=120)
    on_call_number = models.CharField(
        max_length=40, blank=True, help_text="Shown to a nurse when vital signs are urgent."
    )
    letterhead = models.TextField(
        max_length=400,
        blank=True,
        default="",
        help_text="Up to six lines, such as an address and a phone number. They are printed under "
        "the service's name on reports that are signed from now on.",
    )
    blind_percent = models.PositiveSmallIntegerField(
        "share of exams read blind (%)",
        default=10,
        validators=[MaxValueValidator(100)],
        help_text="The physician answers these before seeing the model's result.",
    )
    keep_surround = models.BooleanField(
        "keep the screen around the beam",
        default=False,
        help_text="Its text is inpainted. When this is off, all but the beam is blacked out.",
    )
    pseudonym_key = models.CharField(max_length=64, default=new_pseudonym_key, editable=False)

    def __str__(self) -> str:
        return self.name

    @property
    def service_id(self) -> UUID:
        return self.pk


class FormerTargets(ResponseTargets):
    """Until this row was made, these were its service's. Exams signed then are judged by them."""

    service = models.ForeignKey(Service, models.CASCADE, related_name="former_targets")


class User(AbstractUser):
    first_name = last_name = None  # type: ignore[assignment]
    name = models.CharField("full name", max_length=150)
    phone = models.CharField(
        "phone number",
        max_length=40,
        blank=True,
        default="",
        validators=[DIALLABLE],
        help_text="Colleagues see it beside an exam's conversation. Patients never do.",
    )
    # A password link is signed with this, so changing it ends every earlier link.
    link_key = models.CharField(max_length=32, blank=True, editable=False)
    link_made_by = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")

    def __str__(self) -> str:
        return self.name or self.username

    def get_full_name(self) -> str:
        return str(self)

    get_short_name = get_full_name

    @property
    def is_invited(self) -> bool:
        """Has never been let in, and has yet to choose a password."""
        return not (self.last_login or self.has_usable_password())

    @cached_property
    def roles(self) -> dict[UUID, frozenset[str]]:
        """This user's roles in each of their services, the first that they joined first."""
        roles: dict[UUID, frozenset[str]] = {}
        for service, role in self.memberships.order_by("created_at").values_list("service", "role"):
            roles[service] = roles.get(service, frozenset()) | {role}
        return roles

    @property
    def roles_anywhere(self) -> set[str]:
        return {role for held in self.roles.values() for role in held}

    def has_role(self, service_id: UUID, *roles: str) -> bool:
        """Any of them."""
        return not self.roles.get(service_id, frozenset()).isdisjoint(roles)

    def services(self, *roles: str) -> list[UUID]:
        return [service for service in self.roles if not roles or self.has_role(service, *roles)]


class Membership(Record):
    """One role of one person in one service."""

    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    service = models.ForeignKey(Service, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=10, choices=Role)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["user", "service", "role"], name="each_role_once")
        ]


class UnblindedPeriod(Record):
    """Until this row was made, its user was an admin and no physician, and saw every prediction."""

    user = models.ForeignKey(User, models.CASCADE, related_name="unblinded_periods")
    service = models.ForeignKey(Service, models.CASCADE, related_name="+")


class IdentityProvider(Record):
    """The OpenID Connect provider that a service's people sign in with."""

    service = models.OneToOneField(Service, models.CASCADE, related_name="+")
    name = models.CharField(max_length=60)
    issuer = models.CharField(max_length=255)  # with no slash at its end
    client_id = models.CharField("client ID", max_length=191)
    encrypted_secret = models.TextField()
    tested_at = models.DateTimeField(null=True)  # Nobody is offered it before.
    is_required = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.name


class Identity(Record):
    """Who a person is at a provider. Its subject never changes, as a name or an address may."""

    user = models.ForeignKey(User, models.CASCADE, related_name="identities")
    issuer = models.CharField(max_length=255)
    subject = models.CharField(max_length=255)

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["issuer", "subject"], name="one_person_a_subject"),
            models.UniqueConstraint(fields=["user", "issuer"], name="one_subject_a_person"),
        ]


class ApiToken(Record):
    """Lets a script act as its user. Only a hash of the token is kept."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    name = models.CharField("what it is for", max_length=80)
    # That of the login which made it, unless that was by password.
    identity = models.ForeignKey(Identity, models.CASCADE, null=True, related_name="+")
    digest = models.CharField(max_length=64, unique=True)
    expires_at = models.DateTimeField()
    last_used_at = models.DateTimeField(null=True)
