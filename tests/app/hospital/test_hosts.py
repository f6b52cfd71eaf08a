"""Which addresses an admin may choose. Nothing here connects."""

import pytest

from lusweb.jobs.hosts import check_url
from lusweb.web.errors import Refused


def is_allowed(url):
    try:
        check_url(url)
    except Refused:
        return False
    return True


@pytest.mark.parametrize(
    "url, expected",
    [
        ("https://FHIR.hospital.test/r4", True),
        ("https://fhir.hospital.test:8443/", False),
        ("http://fhir.hospital.test:443/", False),
        ("https://fhir.hospital.test.other.test/", False),
        ("https://fhir.hospital.test@other.test/", False),
        ("https://other.test\\.trust.test/", False),
        ("https://a.b.trust.test:9/", True),
        ("https://mistrust.test/", False),
        ("http://[::1]:8080/", True),
        ("http://127.0.0.1/", False),
        ("ftp://fhir.hospital.test:443/", False),
        ("https://[/", False),
    ],
)
def test_an_address_must_be_encrypted_and_on_the_operators_list(settings, url, expected):
    settings.OUTBOUND_HOSTS = ["fhir.hospital.test:443", "*.trust.test", "[::1]"]
    assert is_allowed(url) == expected
