"""Debian's Firefox and WebKit, which Playwright cannot drive, behind the same few verbs as its pages."""

import os
import shutil
import subprocess
from contextlib import ExitStack, contextmanager

from selenium import webdriver
from selenium.common.exceptions import (
    ElementNotInteractableException,
    NoSuchElementException,
    StaleElementReferenceException,
)
from selenium.webdriver.common.by import By
from selenium.webdriver.support.expected_conditions import staleness_of
from selenium.webdriver.support.wait import WebDriverWait

from tests.browser.server import CODE, PASSWORD, ROOT

NOT_YET = (NoSuchElementException, StaleElementReferenceException, ElementNotInteractableException)
PATIENCE_S = 90


def program(name):
    found = shutil.which(name, path=os.pathsep.join([os.environ["PATH"], f"{ROOT}/.tools/bin"]))
    assert found, f"Install {name}; docs/architecture.md lists what the tests need."
    return found


@contextmanager
def firefox():
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr")
    options.add_argument("-headless")
    with webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"))) as driver:
        yield driver


@contextmanager
def webkit():
    """It has no headless mode, so it gets a screen of its own."""
    with ExitStack() as stack:
        command = [program("Xvfb"), "-displayfd", "1", "-screen", "0", "1440x1000x24"]
        screen = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE, text=True))
        stack.callback(screen.terminate)
        environment = os.environ | {"DISPLAY": f":{screen.stdout.readline().strip()}"}
        service = webdriver.WebKitGTKService(program("WebKitWebDriver"), env=environment)
        yield stack.enter_context(webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service))


ENGINES = {"firefox": firefox, "webkit": webkit}


class Page:
    """Selectors are CSS, or XPath if they start with a slash."""

    def __init__(self, driver, base_url):
        self.driver, self.base_url = driver, base_url
        driver.set_script_timeout(PATIENCE_S)
        driver.set_window_size(1440, 1000)

    @property
    def url(self):
        return self.driver.current_url

    def goto(self, path):
        self.driver.get(self.base_url + path)

    def reload(self):
        """As its user would. The driver's own reload goes round Firefox's service worker."""
        body = self.driver.find_element(By.TAG_NAME, "body")
        self.driver.execute_script("setTimeout(() => location.reload())")
        WebDriverWait(self.driver, PATIENCE_S).until(staleness_of(body))

    def evaluate(self, function, argument=None):
        return self.driver.execute_script(f"return ({function})(arguments[0])", argument)

    def wait_for_selector(self, selector):
        self._once_ready(selector, lambda element: None)

    def click(self, selector):
        self._once_ready(selector, lambda element: element.click())

    def fill(self, selector, text):
        self._once_ready(selector, lambda element: element.send_keys(text))

    def press(self, selector, key):
        self.fill(selector, key)

    def sign_in(self, username, path):
        self.goto(f"/login/?next={path}")
        self.fill("[name=login]", username)
        self.fill("[name=password]", PASSWORD + webdriver.Keys.ENTER)
        self.fill("[name=code]", CODE + webdriver.Keys.ENTER)
        WebDriverWait(self.driver, PATIENCE_S).until(lambda _: "/login/" not in self.url)

    def _once_ready(self, selector, act):
        def attempt(driver):
            act(driver.find_element(By.XPATH if selector[0] == "/" else By.CSS_SELECTOR, selector))
            return True

        WebDriverWait(self.driver, PATIENCE_S, 0.1, NOT_YET).until(attempt, selector)
