from django.utils import timezone

from lusweb.accounts.models import IdentityProvider
from tests.routes import ALL, OWN, PUBLIC, A, N

ROUTES = {
    "home": {"get": ALL},
    "account_login": {"get": PUBLIC},
    "mfa_authenticate": {"get": OWN},
    "forgotten": {"get": PUBLIC},
    "mfa_index": {"get": ALL, "post": ALL},
    "account_reauthenticate": {"get": OWN},
    "account_change_password": {"get": ALL},
    "mfa_activate_totp": {"get": ALL},
    "mfa_deactivate_totp": {"get": ALL},
    "mfa_view_recovery_codes": {"get": OWN},
    "mfa_generate_recovery_codes": {"get": ALL},
    "new-token": {"get": ALL, "post": ALL},
    "revoke-token": {"post": N},
    "api-me": {"get": ALL},
    "account_logout": {"get": ALL},
    "setup": {"get": set()},
    "join": {"get": PUBLIC},
    "people": {"get": A, "post": A},
    "member": {"post": A},
    "member-details": {"get": A, "post": A},
    "service": {"get": A, "post": A},
    "service-overview": {"get": A},
    "new-service": {"get": A, "post": A},
    "sso-confirm": {"get": ALL},
    "sso-sign-in": {"post": OWN},
    "sso-return": {"get": OWN},
    "sso-link": {"get": ALL},
    "sso-settings": {"get": A, "post": A},
    "sso-provider": {"post": A},
    "sso-identity": {"post": A},
}


def ids(clinic):
    """No host is allowed in the tests, so nothing is asked of this provider."""
    IdentityProvider.objects.create(
        service=clinic.service, name="Staff", issuer="http://127.0.0.1:1", tested_at=timezone.now()
    )
    return {}
