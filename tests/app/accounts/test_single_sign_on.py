"""Single sign-on, against a provider on loopback."""

import re
import time

import pytest
from click.testing import CliRunner
from django.test import Client

from lusweb.accounts.models import ApiToken, Identity, IdentityProvider, Membership, User
from lusweb.accounts.sso.discovery import check_providers, lost_secrets
from lusweb.accounts.sso.protocol import redirect_uri
from lusweb.accounts.tokens import issue_token
from lusweb.audit.models import Event
from lusweb.cli.upkeep import sign_in_link
from tests.app.accounts.test_ended_access import NEW, act, link_in, works
from tests.app.accounts.test_signing_in import NEW_PASSWORD, is_in, where, with_password
from tests.browser.server import PASSWORD, app_code, free_port
from tests.clinic import Clinic, Person
from tests.identity_provider import direct, register_client, running_provider

pytestmark = pytest.mark.admin
SECRET, TOKEN = "A" * 32, {"name": "Script", "days": 30}


@pytest.fixture(scope="module")
def issuer():
    with running_provider() as issuer:
        yield issuer


def post(client, path, form=None):
    as_form = {"format": "multipart"} if isinstance(client, Person) else {}
    return client.post(path, form or {}, follow=True, **as_form)


def answer_of(leaving, **form):
    """The path that the provider sends the browser back to."""
    sent = direct.post(leaving["Refresh"].removeprefix("0; url="), form, allow_redirects=False)
    return re.sub("^http://[^/]+", "", sent.headers["Location"])


def through(client, leaving, subject):
    return client.get(answer_of(leaving, sub=subject), follow=True)


class Setup:
    def __init__(self, clinic, issuer):
        self.admin, self.service = clinic.admin, clinic.service.pk
        self.form = register_client(issuer, redirect_uri(self.service))
        self.save()

    def save(self, **changes):
        return post(self.admin, "/service/sign-in/", self.form | changes)

    def act(self, act):
        return post(self.admin, f"/service/sign-in/{self.service}/", {"act": act})

    def test(self):
        return through(self.admin, self.act("test"), "tester")

    def link(self, name, **form):
        member = Membership.objects.get(user__username=name, service=self.service)
        return post(self.admin, f"/people/{member.pk}/identity/", {"subject": f"id-{name}"} | form)

    def link_own(self, person, subject):
        return through(person, post(person, f"/account/sso/{self.service}/"), subject)

    def leave(self, client, **form):
        return post(client, f"/login/sso/{self.service}/", form)

    def sign_in(self, subject, **form):
        client = Client()
        return client, through(client, self.leave(client, **form), subject)

    def accept(self, link, subject):
        *_, user, token = link.strip("/").split("/")
        return self.sign_in(subject, user=user, token=token)

    def require(self):
        self.link_own(self.admin, "id-admin")
        page = self.act("require")
        self.admin = self.sign_in("id-admin")[0]
        return page


@pytest.fixture
def sso(clinic, issuer, settings):
    settings.OUTBOUND_HOSTS, settings.SSO_TRUSTED_ISSUERS = ["localhost"], [issuer]
    setup = Setup(clinic, issuer)
    assert "It works" in setup.test().text
    return setup


@pytest.fixture
def physician(clinic):
    """With a password and an authenticator."""
    (user := clinic.physician.user).set_password(PASSWORD)
    user.save()
    user.authenticator_set.create(type="totp", data={"secret": SECRET})
    clinic.physician.sign_in()
    return user


def script(token):
    return Client(headers={"Authorization": f"Bearer {token}"})


def test_it_is_off_until_a_test_has_passed_and_its_secret_is_never_shown(
    clinic, issuer, settings, client
):
    assert "LUSWEB_OUTBOUND_HOSTS" in Setup(clinic, issuer).save().text
    assert not IdentityProvider.objects.exists()
    settings.OUTBOUND_HOSTS = ["localhost"]
    (sso := Setup(clinic, issuer)).save(secret="mistyped")
    assert "client secret" in sso.test().text
    assert "Staff ID" not in client.get("/login/").text and sso.leave(client).status_code == 404
    assert "locked out" in sso.act("require").text
    page = sso.save()
    assert sso.form["secret"] not in page.text + str(IdentityProvider.objects.values())
    sso.save(secret="", name="Trust ID")
    assert "It works" in sso.test().text and "Trust ID" in client.get("/login/").text
    assert not Identity.objects.exists()
    assert "needs its own" in sso.save(secret="", issuer=f"{issuer}/other").text


def test_only_a_linked_subject_signs_in_and_nothing_is_made_for_a_stranger(sso, issuer):
    claims = {"email": "nurse@example.org", "email_verified": True, "preferred_username": "nurse"}
    direct.put(f"{issuer}/users/nurse", json=claims)
    before = User.objects.count(), Membership.objects.count()
    stranger, page = sso.sign_in("nurse")
    assert 'id="subject">nurse<' in page.text and not is_in(stranger)
    assert (User.objects.count(), Membership.objects.count()) == before

    sso.link("nurse")
    assert "someone else" in sso.link("nurse2", subject="id-nurse").text
    hers, page = sso.sign_in("id-nurse", next="/account/")
    assert where(page) == "/account/" and hers.get("/api/me/").json()["username"] == "nurse"
    assert where(sso.sign_in("id-nurse", next="//localhost:1/")[1]) == "/visit/"
    assert Event.objects.filter(action="login.by_provider", actor="nurse").exists()


def test_an_answer_works_once_and_only_in_the_browser_that_asked(sso, client):
    sso.link("nurse")
    leaving = sso.leave(client)
    assert "prompt=login" in leaving["Refresh"] and "code_challenge=" in leaving["Refresh"]
    assert "form-action 'self';" in leaving["Content-Security-Policy"]
    answer, other = answer_of(leaving, sub="id-nurse"), Client()
    assert "Start again" in other.get(answer).text and not is_in(other)
    assert client.get(answer).status_code == 302 and "used already" in client.get(answer).text
    assert "cancelled" in other.get(answer_of(sso.leave(other), action="deny")).text

    leaving = sso.leave(other)
    leaving["Refresh"] = leaving["Refresh"].replace("nonce=", "nonce=x")
    assert "another sign-in" in through(other, leaving, "id-nurse").text and not is_in(other)


def test_our_second_factor_stays_unless_the_operator_trusts_the_providers(sso, physician, settings):
    sso.link("physician"), sso.link("nurse")
    assert is_in(trusted := sso.sign_in("id-physician")[0])
    settings.SSO_TRUSTED_ISSUERS = []
    assert not is_in(trusted)
    client, page = sso.sign_in("id-physician")
    assert where(page) == "/login/code/" and not is_in(client)
    client.post("/login/code/", {"code": app_code(SECRET)})
    assert is_in(client) and "identity" in client.session
    client, page = sso.sign_in("id-nurse")
    assert where(page) == "/account/authenticator/" and not is_in(client)


def test_a_password_alone_opens_nothing_of_someone_who_relies_on_the_provider(sso, clinic):
    (user := clinic.nurse.user).set_password(PASSWORD)
    user.save()
    thief, _ = with_password("nurse")
    sso.link("nurse")
    assert where(thief.get("/", follow=True)) == "/login/"
    assert "use single sign-on" in with_password("nurse")[1].text


def test_requiring_it_ends_passwords_links_logins_and_tokens_for_good(
    sso, clinic, physician, settings, client
):
    sso.link("physician")
    token, link = (
        issue_token(physician, name="Old", days=1),
        link_in(act(sso.admin, "nurse", "link")),
    )
    by_provider, (halfway, _) = sso.sign_in("id-physician")[0], with_password()
    newer = re.search(r"lusweb_[\w-]+", post(by_provider, "/account/tokens/", TOKEN).text)[0]
    assert is_in(script(token)) and is_in(clinic.physician) and works(link)

    sso.require()
    halfway.post("/login/code/", {"code": app_code(SECRET)})
    assert not any(map(is_in, (script(token), clinic.physician, halfway))) and not works(link)
    assert is_in(by_provider) and is_in(script(newer))
    assert "requires you to sign in with Staff ID" in with_password()[1].text
    assert 'name="password"' not in client.get("/login/").text
    assert by_provider.get("/account/password/").url == "/account/"
    settings.EMAIL_HOST, before = "localhost", set(User.objects.values_list("link_key"))
    client.post("/login/forgotten/", {"username": "nurse"})
    assert set(User.objects.values_list("link_key")) == before
    assert "Stop requiring" in sso.save(client_id="another").text + sso.act("remove").text

    sso.act("relax")
    assert not is_in(script(token)) and not is_in(clinic.nurse) and not works(link)
    assert where(with_password()[1]) == "/login/code/"


def test_an_invitation_links_one_account_and_sets_no_password_where_it_is_required(sso, client):
    sso.require()
    link = link_in(post(sso.admin, "/people/", NEW))
    assert "Sign in with" in client.post(link, NEW_PASSWORD).text
    assert not User.objects.get(username="new").has_usable_password()
    assert not is_in(sso.accept(link[:-3] + "x/", "id-new")[0])
    assert sso.accept(link, "id-new")[0].get("/api/me/").json()["username"] == "new"
    second, page = sso.accept(link, "id-other")
    assert "no longer works" in page.text and not is_in(second) and not works(link)


def test_the_operator_can_let_an_admin_back_in_by_password(sso, client, settings, monkeypatch):
    sso.require()
    monkeypatch.setattr("lusweb.cli.upkeep.start_django", lambda: None)
    monkeypatch.setenv("LUSWEB_URL", settings.PUBLIC_URL)
    for options, is_possible in (([], False), (["--allow-passwords"], True)):
        printed = CliRunner().invoke(sign_in_link, ["admin", *options], catch_exceptions=False)
        client.post(re.search(r"/join/\S+", printed.output)[0], NEW_PASSWORD)
        assert (where(with_password("admin")[1]) == "/account/authenticator/") == is_possible


def test_a_link_does_not_take_the_place_of_an_authenticator(sso, physician):
    link = link_in(act(sso.admin, "physician", "link"))
    assert "Sign in with" not in Client().get(link).text and not is_in(sso.accept(link, "thief")[0])


@pytest.mark.parametrize("how", ["unlink", "reset", "remove", "remove provider"])
def test_access_through_the_provider_that_has_ended_stays_ended(sso, clinic, issuer, how):
    sso.link("nurse")
    hers, _ = sso.sign_in("id-nurse")
    post(hers, "/account/tokens/", TOKEN)
    assert ApiToken.objects.exists()
    if how == "unlink":
        sso.link("nurse", act="unlink")
    elif how in ("reset", "remove"):
        act(sso.admin, "nurse", how)
        post(
            sso.admin,
            "/people/",
            {"colleague-person": clinic.nurse.user.pk, "colleague-role": "admin"},
        )
    else:
        assert "Remove this provider first" in sso.save(issuer=f"{issuer}/other").text
        sso.act("remove")
        sso.save(), sso.test()
    assert not is_in(hers) and not ApiToken.objects.exists()
    assert "not linked" in sso.sign_in("id-nurse")[1].text


def test_an_admin_neither_takes_nor_shuts_out_someone_of_another_service(sso, clinic):
    shared = Clinic.make("other-").physician
    Membership.objects.create(user=shared.user, service=clinic.service, role="nurse")
    assert "do not manage" in sso.link("other-physician").text
    assert "must first link" in sso.require().text and is_in(shared)
    sso.link_own(shared, "id-shared")
    assert "now required" in sso.act("require").text and not is_in(shared)


def test_an_older_login_confirms_itself_at_the_provider(sso, monkeypatch):
    sso.link("nurse")
    hers, now = sso.sign_in("id-nurse")[0], time.time()
    monkeypatch.setattr(time, "time", lambda: now + 400)
    leaving = hers.get("/account/tokens/", follow=True)
    assert where(leaving) == "/login/sso/confirm/"
    assert "New API token" in through(hers, leaving, "id-nurse").text


def test_doctor_and_the_sign_in_page_say_what_is_wrong(sso, issuer, settings, client):
    assert [level for level, _ in check_providers()] == ["ok"]
    for address, reason in {
        f"{issuer}/other": "status 404",
        f"http://localhost:{free_port()}": "cannot be reached",
        issuer.replace("localhost", "127.0.0.1"): "may not connect",
        issuer.replace("http", "HTTP"): "says that its issuer is",
    }.items():
        IdentityProvider.objects.update(issuer=address)
        ((level, sentence),) = check_providers()
        assert level == "problem" and reason in sentence and reason in sso.leave(client).text
    assert not list(lost_secrets())
    settings.SECRET_KEY = "after a restore elsewhere"
    assert "Enter them again" in next(check_providers())[1]
    assert next(lost_secrets()).endswith("Enter them again.")
    IdentityProvider.objects.update(is_required=True)
    assert "--allow-passwords" in next(lost_secrets())
