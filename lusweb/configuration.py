"""The LUSWEB_* variables, parsed and checked. A field's description completes "... must be"."""

import logging
import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import dj_database_url
from django.core.mail.message import sanitize_address
from pydantic import (
    AnyHttpUrl,
    Field,
    RedisDsn,
    ValidationError,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

from inference.errors import PlainError

PREFIX = "LUSWEB_"
IMPLICIT_TLS_PORT = 465
ENGINES = ("django.db.backends.postgresql", "django.db.backends.sqlite3")
# Each variable is of no use without the other, and would be ignored in silence.
NEEDS = {
    "smtp_user": "smtp_password",
    "smtp_password": "smtp_user",
    "s3_url": "s3_bucket",
    "s3_key_id": "s3_secret",
    "s3_secret": "s3_key_id",
    "dicom_certificate": "dicom_key",
    "dicom_key": "dicom_certificate",
}
HOST_AND_PORT = re.compile(r"((\*\.)?[\w-][\w.-]*|\[[\da-fA-F:.]+\])(:\d+)?", re.ASCII)
Count = Annotated[int, Field(gt=0, le=10**6, description="a whole number from 1 to 1000000")]


class Configuration(BaseSettings):
    model_config = SettingsConfigDict(env_prefix=PREFIX, env_ignore_empty=True, frozen=True)

    data: Path = Path("lusweb-data")
    create_data: bool = Field(default=True, description="yes or no")
    url: AnyHttpUrl = Field(
        default=AnyHttpUrl("http://127.0.0.1:8000"),
        description="an address with no path, such as https://lus.example.org",
    )
    secret_key: str = Field(default="", pattern=r"^$|\S", description="more than spaces")
    database_url: str = Field(
        default="", description="an address such as postgres://user:password@host/lusweb"
    )
    redis_url: RedisDsn | None = Field(
        default=None, description="an address such as redis://:password@host/0"
    )

    s3_bucket: str = Field(default="", pattern=r"^[\w.-]*$", description="a bucket's bare name")
    s3_url: AnyHttpUrl | None = Field(
        default=None, description="an address such as https://s3.example.org"
    )
    s3_region: str = Field(
        default="", pattern=r"^[a-zA-Z\d-]*$", description="a region such as eu-west-2"
    )
    s3_key_id: str = ""
    s3_secret: str = ""

    smtp_host: str = Field(
        default="",
        pattern=r"^([\w.-]*|[\da-fA-F]*:[\da-fA-F]*:[\da-fA-F:.]*)$",
        description="a host's name alone, with its port in LUSWEB_SMTP_PORT",
    )
    smtp_port: int = Field(default=587, gt=0, lt=2**16, description="a port from 1 to 65535")
    smtp_user: str = ""
    smtp_password: str = ""
    smtp_tls: bool | Literal["starttls", "implicit"] = Field(
        default=True, description="yes, no, starttls or implicit"
    )
    mail_from: str = Field(default="lusweb@localhost", description="an email address")

    outbound_hosts: str = Field(
        default="",
        description="hosts with spaces between, such as pacs.example.org:2762 *.example.org",
    )
    push_services: str = (
        "https://fcm.googleapis.com https://*.push.services.mozilla.com "
        "https://*.push.apple.com https://*.notify.windows.com"
    )
    sso_trusted_issuers: str = ""
    dicom_port: int | None = Field(
        default=None, gt=0, lt=2**16, description="a port from 1 to 65535"
    )
    dicom_host: str = "127.0.0.1"
    dicom_ae_title: str = Field(
        default="LUSWEB", pattern=r"^[A-Za-z0-9_.-]{1,16}$", description="1 to 16 letters or digits"
    )
    dicom_certificate: Path | None = None
    dicom_key: Path | None = None

    time_zone: ZoneInfo = Field(
        default=ZoneInfo("UTC"), description="a time zone such as Europe/London"
    )
    idle_minutes: Count = 30
    nurse_idle_minutes: Count = 240
    metrics_token: str = ""
    internal_hosts: str = ""
    log_level: str = Field(default="WARNING", description="DEBUG, INFO, WARNING, ERROR or CRITICAL")
    lease_s: Count = 60
    jobs_linger_s: Count = 300  # An admin who has just previewed an import will soon confirm it.

    @property
    def mail_encryption(self) -> str | None:
        """Either "starttls" or "implicit". A plain yes takes the one that the port is for."""
        if self.smtp_tls is True:
            return "implicit" if self.smtp_port == IMPLICIT_TLS_PORT else "starttls"
        return self.smtp_tls or None

    @field_validator("url")
    @classmethod
    def _is_an_origin(cls, url: AnyHttpUrl) -> AnyHttpUrl:
        if (url.path or "").strip("/") or url.query or url.fragment or url.username:
            raise ValueError
        return url

    @field_validator("database_url")
    @classmethod
    def _is_a_database(cls, url: str) -> str:
        if url and dj_database_url.parse(url).get("ENGINE") not in ENGINES:
            raise ValueError
        return url

    @field_validator("outbound_hosts")
    @classmethod
    def _are_hosts(cls, hosts: str) -> str:
        for entry in hosts.split():
            if not HOST_AND_PORT.fullmatch(entry) or urlsplit(f"//{entry}").port == 0:
                raise ValueError
        return hosts

    @field_validator("push_services")
    @classmethod
    def _may_be_none(cls, origins: str) -> str:
        return "" if origins.lower() == "none" else origins  # An empty variable counts as unset.

    @field_validator("mail_from")
    @classmethod
    def _is_an_address(cls, address: str) -> str:
        if "@" not in sanitize_address(address, "utf-8"):
            raise ValueError
        return address

    @field_validator("time_zone", mode="wrap")
    @classmethod
    def _is_a_zone(cls, name: Any, parse: Any) -> ZoneInfo:
        try:
            return parse(name)
        except OSError:  # "Europe" is a folder of zones.
            raise ValueError from None

    @field_validator("log_level")
    @classmethod
    def _is_a_level(cls, name: str) -> str:
        if name.upper() not in logging.getLevelNamesMapping():
            raise ValueError
        return name.upper()

    @model_validator(mode="after")
    def _is_whole(self) -> Self:
        for given, needed in NEEDS.items():
            if getattr(self, given) and not getattr(self, needed):
                raise PlainError(f"{variable(given)} is set, so {variable(needed)} must be too.")
        return self


def variable(field: str) -> str:
    return PREFIX + field.upper()


def read_configuration() -> Configuration:
    """Names every bad variable, but never its value, which may hold a password."""
    try:
        return Configuration()
    except ValidationError as error:
        bad = dict.fromkeys(str(each["loc"][0]) for each in error.errors())
        fields = Configuration.model_fields
        rules = (f"{variable(name)} must be {fields[name].description}." for name in bad)
        raise PlainError(" ".join(rules)) from None
