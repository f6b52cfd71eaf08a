"""Settings are parsed once, and a bad one stops the start with a plain message."""

import os
import shutil
import ssl
import subprocess
import sys

import pytest
import trustme
from aiosmtpd.controller import Controller
from aiosmtpd.smtp import AuthResult
from botocore.stub import Stubber
from hypothesis import given
from hypothesis import strategies as st

from inference.errors import PlainError
from lusweb.configuration import Configuration, read_configuration, variable
from lusweb.storage.bucket import Bucket
from lusweb.storage.data_folder import DataFolder
from tests.browser.server import free_port, plain_environment

SECRET = "hunter2"


def read(**variables):
    with pytest.MonkeyPatch.context() as patch:
        for field in Configuration.model_fields:
            patch.setenv(variable(field), variables.get(field, ""))
        return read_configuration()


def python(*arguments, **variables):
    environment = plain_environment() | {name: str(value) for name, value in variables.items()}
    return subprocess.run(
        [sys.executable, *arguments], env=environment, capture_output=True, text=True
    )


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("time_zone", "Europe/Lundon"),
        ("time_zone", "Europe"),
        ("time_zone", "../etc"),
        ("log_level", "loud"),
        ("smtp_tls", "maybe"),
        ("smtp_port", "70000"),
        ("smtp_host", "mail.example.org:587"),
        ("smtp_password", SECRET),
        ("mail_from", "lusweb"),
        ("idle_minutes", "0"),
        ("lease_s", "1m"),
        ("url", "lus.example.org"),
        ("url", "https://example.org/lus"),
        ("secret_key", " "),
        ("database_url", f"postgress://lusweb:{SECRET}@db/lusweb"),
        ("database_url", f"mysql://lusweb:{SECRET}@db/lusweb"),
        ("redis_url", f":{SECRET}@redis"),
        ("outbound_hosts", "https://pacs.example.org"),
        ("outbound_hosts", "*"),
        ("outbound_hosts", "pacs.example.org:70000"),
        ("dicom_ae_title", "seventeen-letters"),
        ("dicom_key", "key.pem"),
        ("s3_bucket", "s3://lusweb"),
        ("s3_url", "https://s3.example.org"),
    ],
)
def test_a_bad_variable_is_named_and_its_value_is_not(field, value):
    with pytest.raises(PlainError, match=variable(field)) as refusal:
        read(**{field: value})
    assert SECRET not in str(refusal.value)


@given(
    st.sampled_from(list(Configuration.model_fields)),
    st.text(st.characters(codec="utf-8", exclude_characters="\0") | st.sampled_from(":/@.[1")),
)
def test_any_value_is_taken_or_plainly_refused(field, value):
    try:
        read(**{field: value})
    except PlainError as refusal:
        assert variable(field) in str(refusal) and "None" not in str(refusal)


def test_the_values_in_the_manual_are_taken():
    given = read(
        url="https://lus.example.org/",
        database_url="postgres://user:password@host/lusweb",
        redis_url="redis://:password@host/0",
        mail_from="Lung clinic <lusweb@example.org>",
        time_zone="Europe/London",
        log_level="info",
    )
    assert str(given.redis_url) == "redis://:password@host:6379/0"
    assert (given.time_zone.key, given.log_level) == ("Europe/London", "INFO")


@pytest.mark.parametrize(
    ("tls", "port", "meaning"),
    [
        ("", "", "starttls"),
        ("yes", "25", "starttls"),
        ("TRUE", "", "starttls"),
        ("1", "465", "implicit"),
        ("", "465", "implicit"),
        ("no", "25", None),
        ("false", "25", None),
    ],
)
def test_only_a_plain_no_turns_tls_off(tls, port, meaning):
    assert read(smtp_tls=tls, smtp_port=port).mail_encryption == meaning


class MailServer:
    """It would take a password in clear, so that a test sees if one is sent."""

    def __init__(self, context, kind):
        self.logins, self.mails, self.port = [], [], free_port()
        tls = {"starttls": {"tls_context": context}, "implicit": {"ssl_context": context}}
        self.controller = Controller(
            self,
            "127.0.0.1",
            self.port,
            authenticator=self.log_in,
            auth_require_tls=False,
            **tls.get(kind, {}),
        )

    def log_in(self, server, session, envelope, mechanism, login):
        is_encrypted = bool(server.transport.get_extra_info("ssl_object"))
        self.logins.append((login.password.decode(), is_encrypted))
        return AuthResult(success=True)

    async def handle_DATA(self, server, session, envelope):
        self.mails.append(envelope.rcpt_tos)
        return "250 OK"


@pytest.mark.filterwarnings("ignore:Session.login_data")
@pytest.mark.parametrize(
    ("kind", "tls", "is_trusted", "is_sent"),
    [
        ("starttls", "true", True, True),
        ("implicit", "implicit", True, True),
        ("starttls", "yes", False, False),
        ("plain", "yes", True, False),
    ],
)
def test_the_mail_password_goes_only_to_a_trusted_server_and_never_in_clear(
    tmp_path, kind, tls, is_trusted, is_sent
):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    (authority if is_trusted else trustme.CA()).cert_pem.write_to_path(tmp_path / "ca.pem")
    (server := MailServer(context, kind)).controller.start()
    try:
        done = python(
            "-c",
            "from django.core.mail import send_mail; send_mail('A', 'B', None, ['c@example.org'])",
            DJANGO_SETTINGS_MODULE="lusweb.settings",
            SSL_CERT_FILE=tmp_path / "ca.pem",
            LUSWEB_DATA=tmp_path,
            LUSWEB_SMTP_HOST="127.0.0.1",
            LUSWEB_SMTP_PORT=server.port,
            LUSWEB_SMTP_USER="lusweb",
            LUSWEB_SMTP_PASSWORD=SECRET,
            LUSWEB_SMTP_TLS=tls,
        )
    finally:
        server.controller.stop()
    if is_sent:
        assert (server.logins, server.mails) == ([(SECRET, True)], [["c@example.org"]]), done.stderr
    else:
        assert server.logins == server.mails == []
        assert "CERTIFICATE_VERIFY_FAILED" in done.stderr or "STARTTLS" in done.stderr


def open_folder(path, may_create=True):
    return DataFolder(path, holds_database=True, may_create=may_create)


def test_a_folder_that_cannot_be_written_or_has_an_empty_key_is_refused(tmp_path, monkeypatch):
    folder = open_folder(tmp_path)
    (tmp_path / "secret-key").write_text("\n")
    with pytest.raises(PlainError, match="secret-key is empty"):
        folder.secret_key()
    with pytest.raises(PlainError, match=r"Cannot write .* Not a directory"):
        open_folder(tmp_path / "secret-key/data")
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # Modes do not bind root.
    with pytest.raises(PlainError, match="read-only"):
        open_folder(tmp_path)


def test_no_empty_install_takes_the_place_of_a_lost_one(tmp_path):
    folder = open_folder(tmp_path / "data")
    (folder.path / "originals/clip").mkdir(parents=True)
    folder.database.rename(tmp_path / "elsewhere")
    with pytest.raises(PlainError, match=r"lusweb\.sqlite3 is missing"):
        open_folder(folder.path)
    shutil.rmtree(folder.path)
    with pytest.raises(PlainError, match="no install"):
        open_folder(folder.path, may_create=False)
    assert not folder.path.exists() and not folder.is_in_place()
    assert open_folder(folder.path).is_in_place() and not folder.is_in_place()


@pytest.mark.parametrize("command", ["web", "worker", "sweeper", "doctor"])
def test_a_part_of_an_install_does_not_start_without_it(tmp_path, command):
    done = python("-m", "lusweb", command, LUSWEB_DATA=tmp_path / "data")
    assert done.stderr.startswith("Error: There is no install") and not any(tmp_path.iterdir())


def test_a_bad_setting_or_database_is_one_line_on_the_command_line(tmp_path):
    done = python("-m", "lusweb", "migrate", LUSWEB_DATA=tmp_path, LUSWEB_TIME_ZONE="Mars")
    assert done.stderr == "Error: LUSWEB_TIME_ZONE must be a time zone such as Europe/London.\n"
    (tmp_path / "lusweb.sqlite3").write_text("a shopping list" * 100)
    done = python("-m", "lusweb", "migrate", LUSWEB_DATA=tmp_path)
    assert done.stderr.startswith("Error: The database cannot be used: file is not a database.")


@pytest.mark.parametrize(("region", "is_named"), [("eu-west-2", True), ("us-east-1", False)])
def test_a_new_bucket_names_its_region_as_aws_wants(region, is_named):
    bucket = Bucket(
        bucket_name="lusweb",
        region_name=region,
        endpoint_url=f"http://127.0.0.1:{free_port()}",
        access_key="key",
        secret_key="secret",
    )
    place = {"CreateBucketConfiguration": {"LocationConstraint": region}} if is_named else {}
    with Stubber(bucket._client) as aws:
        aws.add_client_error("head_bucket", "404")
        aws.add_response("create_bucket", {}, {"Bucket": "lusweb", **place})
        bucket.prepare()
        aws.assert_no_pending_responses()
