import itertools
from functools import cache

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.browser.server import CAST, ROOT, Client, Server, launch_chromium, sign_in

PHONE = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
DESKTOP = {"viewport": {"width": 1440, "height": 900}}
numbers = itertools.count()
expect.set_options(timeout=150_000)  # The job worker yields to every other process.


@pytest.fixture(scope="package")
def server(tmp_path_factory):
    server = Server(tmp_path_factory.mktemp("server"))
    server.environment["LUSWEB_OUTBOUND_HOSTS"] = "127.0.0.1 localhost"
    server.start().django(CAST)
    yield server
    server.kill()
    log = server.log.read_text()
    assert "Marbury" not in log and '"ERROR"' not in log, log


@pytest.fixture(scope="package")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


class Team:
    """One service of the test's own."""

    def __init__(self, server, browser):
        self.server, self.number, self._browser = server, next(numbers), browser
        self.contexts, self.errors = [], []
        self.client = cache(lambda name: Client(server, f"{name}-{self.number}"))

    def page(self, name, path="/", phone=False):
        context = self._browser.new_context(
            base_url=self.server.url, **(PHONE if phone else DESKTOP)
        )
        context.set_default_timeout(150_000)
        context.on("weberror", lambda error: self.errors.append(error.error))
        context.on(
            "console",
            lambda said: "Content Security" in said.text and self.errors.append(said.text),
        )
        self.contexts.append(context)
        page = context.new_page()
        page.goto(f"/login/?next={path}")
        self.sign_in(page, name)
        return page

    def sign_in(self, page, name):
        sign_in(page, f"{name}-{self.number}")


@pytest.fixture
def team(server, browser):
    team = Team(server, browser)
    yield team
    for context in team.contexts:
        context.close()
    assert team.errors == []


@pytest.fixture(scope="package")
def check_accessibility():
    source = (ROOT / "node_modules/axe-core/axe.min.js").read_text()

    def check(page):
        page.evaluate(f"() => {{ {source} }}")
        found = page.evaluate(
            "axe.run({ preload: false, rules: { 'target-size': { enabled: true } } })"
        )
        assert [(each["id"], each["nodes"][0]["html"]) for each in found["violations"]] == []
        assert page.evaluate("document.documentElement.scrollWidth") <= page.viewport_size["width"]

    return check
