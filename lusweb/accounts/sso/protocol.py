"""The trip to a provider and back, which allauth makes. What comes of it is a subject."""

import re
import secrets
from functools import cached_property
from typing import Any, NoReturn

from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialApp
from allauth.socialaccount.providers.oauth2.views import OAuth2CallbackView
from allauth.socialaccount.providers.openid_connect.provider import OpenIDConnectProvider
from allauth.socialaccount.providers.openid_connect.views import OpenIDConnectOAuth2Adapter
from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from requests import RequestException

from lusweb.accounts.models import IdentityProvider
from lusweb.accounts.sso.discovery import discover
from lusweb.jobs.http import Outbound, trouble
from lusweb.storage.secrets import decrypt
from lusweb.web.errors import Refused


def redirect_uri(service_id: Any) -> str:
    """Each service has its own, so that one provider's answer is never taken for another's."""
    return settings.PUBLIC_URL + reverse("sso-return", args=[service_id])


def leave_for(request: HttpRequest, provider: IdentityProvider, **errand: Any) -> HttpResponse:
    """`errand` is kept in the session, and `come_back` gives it back.

    The answer is a page that moves on, and no redirect. Browsers hold every redirect after a form
    to the policy's `form-action`, and nobody knows through which hosts a provider will send them.
    """
    nonce = secrets.token_urlsafe()
    # Without the prompt, whoever next sits at an idle desk would be let straight back in.
    asked = {"prompt": "login", "nonce": nonce}
    trip = _Trip(request, provider).get_provider()
    url = trip.redirect(request, "login", data=errand, auth_params=asked, nonce=nonce).url
    response = render(request, "accounts/sso/leaving.html", {"provider": provider, "url": url})
    response["Refresh"] = f"0; url={url}"
    return response


def come_back(request: HttpRequest, provider: IdentityProvider) -> tuple[str, dict[str, Any]]:
    """The subject that the provider vouches for, and the errand."""
    try:
        OAuth2CallbackView.adapter_view(_Trip(request, provider))(request)
    except _Vouched as vouched:
        return vouched.args
    raise Refused(f"{provider} did not say who you are.")


class _Vouched(Exception):
    pass


class SubjectOnly(DefaultSocialAccountAdapter):
    """Stops allauth once it knows the subject, so that it never makes an account or matches an address."""

    def pre_social_login(self, request: HttpRequest, sociallogin: Any) -> NoReturn:
        if sociallogin.account.extra_data["id_token"].get("nonce") != sociallogin.state["nonce"]:
            raise Refused(f"The answer of {sociallogin.provider} belongs to another sign-in.")
        raise _Vouched(sociallogin.account.uid, sociallogin.state["data"])

    def on_authentication_error(
        self, request: HttpRequest, provider: Any, *, exception: Any, extra_context: Any, **_: Any
    ) -> NoReturn:
        if code := request.GET.get("error"):
            reason = f" ({code})" if re.fullmatch("[a-z_]{1,40}", code) else ""
            raise Refused(f"{provider} did not sign you in, or you cancelled{reason}.")
        if "state" not in extra_context:
            raise Refused("This sign-in was used already, or took over ten minutes. Start again.")
        if isinstance(exception, RequestException):
            raise Refused(f"{provider} {trouble(exception)}.")
        if exception and exception.__cause__:
            raise Refused(f"The ID token of {provider} is not valid: {exception.__cause__}.")
        if exception:
            raise Refused(
                f"{provider} refused this server. The client secret is wrong, or has expired."
            )
        raise Refused(f"{provider} did not say who you are.")

    def get_requests_session(self) -> Outbound:
        return Outbound()


class _Trip(OpenIDConnectOAuth2Adapter):
    """allauth's client, with its settings from our row, where the secret is encrypted."""

    def __init__(self, request: HttpRequest, provider: IdentityProvider) -> None:
        # An answer is of no use once the issuer or the client has been changed.
        super().__init__(request, f"{provider.pk} {provider.issuer} {provider.client_id}")
        self._row = provider

    @cached_property
    def openid_config(self) -> dict[str, Any]:
        return discover(self._row.issuer)

    @property
    def basic_auth(self) -> bool:
        """It is the standard's default, which a provider need not list."""
        methods = self.openid_config.get("token_endpoint_auth_methods_supported") or ()
        return "client_secret_post" not in methods

    def get_provider(self) -> OpenIDConnectProvider:
        app = SocialApp(
            provider=OpenIDConnectProvider.id,
            provider_id=self.provider_id,
            name=self._row.name,
            client_id=self._row.client_id,
            secret=decrypt(self._row.encrypted_secret),
            settings={"scope": ["openid"], "oauth_pkce_enabled": True, "fetch_userinfo": False},
        )
        provider = OpenIDConnectProvider(self.request, app)
        provider.get_oauth2_adapter = lambda request: self
        return provider

    def get_callback_url(self, request: HttpRequest, app: SocialApp) -> str:
        return redirect_uri(self._row.service_id)

    def complete_login(self, request: HttpRequest, app: SocialApp, token: Any, **more: Any) -> Any:
        if not more["response"].get("id_token"):
            raise Refused(f"{self._row} sent no ID token.")
        try:
            return super().complete_login(request, app, token, **more)
        except (KeyError, ValueError):
            raise Refused(f"The ID token of {self._row} names no subject.") from None
