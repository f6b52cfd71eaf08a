from allauth.account import views as allauth
from allauth.mfa.base import views as codes
from allauth.mfa.recovery_codes import views as recovery
from allauth.mfa.totp import views as totp
from django.urls import path

from lusweb.accounts import entrance, own, service_settings
from lusweb.accounts import views as accounts
from lusweb.accounts.sso import admin_page as sso_admin
from lusweb.accounts.sso import entrance as sso
from lusweb.web.routes import api

urlpatterns = [
    path("", entrance.home, name="home"),
    path("login/", entrance.SignIn.as_view(), name="account_login"),
    path("login/code/", codes.authenticate, name="mfa_authenticate"),
    path("login/forgotten/", entrance.forgotten, name="forgotten"),
    path("login/sso/confirm/", sso.confirm, name="sso-confirm"),
    path("login/sso/<uuid:service_id>/", sso.sign_in, name="sso-sign-in"),
    path("login/sso/<uuid:service_id>/return/", sso.returned, name="sso-return"),
    path("account/sso/<uuid:service_id>/", sso.link_own, name="sso-link"),
    path("account/", own.account_page, name="mfa_index"),
    path("account/confirm/", allauth.reauthenticate, name="account_reauthenticate"),
    path("account/password/", own.change_password, name="account_change_password"),
    path("account/authenticator/", totp.activate_totp, name="mfa_activate_totp"),
    path("account/authenticator/change/", own.change_phone, name="mfa_deactivate_totp"),
    path("account/codes/", recovery.view_recovery_codes, name="mfa_view_recovery_codes"),
    path(
        "account/codes/new/", recovery.generate_recovery_codes, name="mfa_generate_recovery_codes"
    ),
    path("account/tokens/", own.new_token, name="new-token"),
    path("account/tokens/<uuid:token_id>/revoke/", own.revoke_token, name="revoke-token"),
    path("logout/", allauth.logout, name="account_logout"),
    path("setup/<token>/", entrance.setup, name="setup"),
    path("join/<int:user_id>/<token>/", entrance.join, name="join"),
    path("people/", accounts.people_page, name="people"),
    path("people/<uuid:member_id>/", accounts.change_member, name="member"),
    path("people/<uuid:member_id>/details/", accounts.correct_member, name="member-details"),
    path("service/", service_settings.service_page, name="service"),
    path("service/new/", service_settings.new_service, name="new-service"),
    path("service/sign-in/", sso_admin.settings_page, name="sso-settings"),
    path("service/sign-in/<uuid:service_id>/", sso_admin.change_provider, name="sso-provider"),
    path("people/<uuid:member_id>/identity/", sso_admin.change_identity, name="sso-identity"),
    api("me/", own.Me, "me"),
]
