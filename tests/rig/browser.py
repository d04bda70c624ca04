"""An agent at the console: in Chromium, or posting its forms as a browser with no script would."""

import re
import shutil
import uuid
from contextlib import contextmanager

import httpx
from playwright.sync_api import sync_playwright

from teranga.staff.accounts import Accounts
from teranga.store.database import SqliteDatabase
from tests.rig import meta

PASSWORD = "un mot de passe"
PHONE, DESKTOP = {"width": 360, "height": 720}, {"width": 1280, "height": 900}
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
NO_CHROMIUM = "chromium is not on PATH"


def new_agent(site, name=None, role="owner"):
    name = name or f"agent-{uuid.uuid4().hex[:6]}"
    database = SqliteDatabase(site.data / "teranga.db")
    Accounts(database).add(name, PASSWORD, role=role)
    database.engine.dispose()
    return name


def write_as(site, customer, name, text=None, **fields):
    """Write with a profile name, and return the conversation's page."""
    contacts = [{"wa_id": customer, "profile": {"name": name}}]
    value = {"contacts": contacts, "messages": [meta.message(customer, text, **fields)]}
    site.webhook(meta.envelope(value)).raise_for_status()
    site.settled(customer)
    return path_of(site, customer)


def path_of(site, customer):
    [(found,)] = site.sql("SELECT id FROM conversations WHERE customer = ?", customer)
    return f"/conversations/{found}"


class Desk(httpx.Client):
    def __init__(self, site, name=None):
        super().__init__(
            base_url=site.url, timeout=60, verify=False
        )  # plain HTTP: skip the CA load
        self.name, self.csrf = name, ""

    def token(self, path):
        return re.search(r'name="csrf" value="([^"]+)"', self.get(path).text)[1]

    def log_in(self, password=PASSWORD, **fields):
        form = {"name": self.name, "password": password, "csrf": self.token("/login"), **fields}
        response = self.post("/login", data=form)
        if response.status_code == 303:
            self.csrf = self.token("/")
        return response

    def submit(self, path, **fields):
        return self.post(path, data={"csrf": self.csrf, "key": "k", **fields})


@contextmanager
def chromium():
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM)
        yield browser
        browser.close()


def log_in(page, name):
    page.goto("/")
    page.get_by_label("Nom").fill(name)
    page.get_by_label("Mot de passe").fill(PASSWORD)
    page.get_by_role("button", name="Se connecter").click()
    page.wait_for_selector("#list")
    return page
