"""oidc-provider-mock on loopback, which checks the client's secret, redirect URI and nonce."""

from contextlib import contextmanager

import requests
from oidc_provider_mock import run_server_in_thread

direct = requests.Session()
direct.trust_env = False


@contextmanager
def running_provider():
    """Yields its issuer. `localhost` is another site than 127.0.0.1, as a real provider is."""
    with run_server_in_thread(require_client_registration=True, require_nonce=True) as server:
        yield f"http://localhost:{server.server_port}"


def register_client(issuer, redirect_uri):
    """Gives what an admin types into the form."""
    made = direct.post(f"{issuer}/oauth2/clients", json={"redirect_uris": [redirect_uri]}).json()
    return {
        "name": "Staff ID",
        "issuer": issuer,
        "client_id": made["client_id"],
        "secret": made["client_secret"],
    }
