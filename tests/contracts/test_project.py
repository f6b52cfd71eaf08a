import os
import subprocess
import sys

import pytest
from django.core.management import call_command


@pytest.mark.django_db
def test_migrations_match_the_models():
    call_command("makemigrations", check=True, dry_run=True, verbosity=0)


def test_the_openapi_schema_is_valid_and_whole(tmp_path):
    call_command("spectacular", validate=True, fail_on_warn=True, file=tmp_path / "schema.yaml")


def test_the_web_process_loads_no_model():
    code = "import sys, lusweb.asgi; print({'torch', 'onnxruntime', 'rapidocr'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "set()\n"


def test_the_deployment_checks_are_clean():
    settings = {
        "LUSWEB_URL": "https://lus.example.org",
        "DJANGO_SETTINGS_MODULE": "lusweb.settings",
    }
    command = [sys.executable, "manage.py", "check", "--deploy", "--fail-level=WARNING"]
    assert b"no issues (0 silenced)" in subprocess.check_output(command, env=os.environ | settings)


def test_patients_data_is_not_served_to_the_network_without_https():
    command = [sys.executable, "-m", "lusweb", "web", "--host=0.0.0.0", "--port=-1"]
    assert "no HTTPS" in subprocess.run(command, capture_output=True, text=True).stderr
