import json

import pytest

from teranga.console.guesses import BY_ADDRESS, BY_GUESSER, BY_NAME
from teranga.domain.wording import locale
from tests.rig.browser import PASSWORD, Desk


def test_accounts_are_managed_with_no_redis(own_site):
    site = own_site()
    add = ("agents", "add", "awa", "--whatsapp", "221770000101", "--password-stdin")
    assert site.run(*add, input=PASSWORD + "\n").returncode == 0
    listed = json.loads(site.run("agents", "list", "--json").stdout)
    assert listed == {
        "agents": [
            {
                "name": "awa",
                "whatsapp": "+221770000101",
                "telegram": None,
                "hours": None,
                "role": "owner",
                "away": False,
            }
        ]
    }
    assert site.sql("SELECT password_hash FROM agents")[0][0].startswith("$argon2id$")


def test_logout_a_new_password_and_removal_each_revoke(site, new_desk):
    out, changed, removed = new_desk(), new_desk(), new_desk()
    cookies = dict(out.cookies)
    out.submit("/logout")
    out.cookies.update(cookies)
    site.run("agents", "password", changed.name, "--password-stdin", input="another password")
    site.run("agents", "remove", removed.name)
    for desk in (out, changed, removed):
        assert desk.get("/").headers["location"] == "/login"
    assert changed.log_in().status_code == 401
    assert changed.log_in("another password").status_code == 303


def test_cookie_and_policy(desk):
    response = desk.log_in(wanted="//elsewhere.invalid")
    assert response.headers["location"] == "/"
    cookie = response.headers["set-cookie"].lower()
    assert ("httponly" in cookie, "samesite=lax" in cookie, "secure" in cookie) == (1, 1, 0)
    assert "default-src 'none'" in desk.get("/").headers["content-security-policy"]
    assert (
        "Secure" in desk.get("/login", headers={"x-forwarded-proto": "https"}).headers["set-cookie"]
    )


@pytest.fixture
def try_from(site):
    """Tries a password in a new browser, at the address that the local proxy reports."""

    def attempt(address, name, password="wrong", cookies=None):
        with Desk(site, name) as browser:
            browser.headers["x-forwarded-for"] = address
            browser.cookies.update(cookies or {})
            return browser.log_in(password).status_code

    return attempt


def test_a_stranger_locks_out_only_their_own_network(desk, try_from):
    assert {try_from(f"2001:db8::{n}", desk.name) for n in range(BY_GUESSER)} == {401}
    assert try_from("2001:db8::ffff", desk.name.upper(), PASSWORD) == 429
    assert try_from("2001:db8:0:1::1", desk.name, PASSWORD) == 303


def test_a_known_device_has_a_count_of_its_own(new_desk, try_from):
    desk, other = new_desk(), new_desk()
    desk.submit("/logout")
    for _ in range(BY_ADDRESS):
        try_from("127.0.0.1", desk.name)
    assert try_from("127.0.0.1", other.name, PASSWORD) == 429
    [cookie] = [name for name in desk.cookies if name.startswith("teranga_device")]
    [others] = [value for name, value in other.cookies.items() if name.startswith("teranga_device")]
    assert try_from("127.0.0.1", desk.name, PASSWORD, {cookie: others}) == 429
    assert desk.log_in().status_code == 303
    assert [desk.log_in("wrong").status_code for _ in range(BY_GUESSER + 1)][-2:] == [401, 429]


def test_a_reset_lifts_every_lock(site, desk, try_from):
    for _ in range(BY_ADDRESS):
        try_from("192.0.2.1", desk.name)
    [by_name] = [k for k in site.redis.scan_iter("teranga:guesses:name:*") if int(site.redis[k])]
    assert int(site.redis[by_name]) == BY_GUESSER
    site.redis.incrby(by_name, BY_NAME - BY_GUESSER)  # as from many more addresses
    assert try_from("192.0.2.2", desk.name, PASSWORD) == 429
    assert desk.log_in().status_code == 303
    site.run("agents", "password", desk.name, "--password-stdin", input="another password")
    assert try_from("192.0.2.1", desk.name, "another password") == 303


def test_pages_need_a_login(site):
    with Desk(site) as guest:
        for path in ("/", "/approvals", "/overview", "/conversations/1", "/events"):
            assert guest.get(path).headers["location"].startswith("/login")
        assert guest.post("/login", data={"name": "a", "password": "b"}).status_code == 403


def test_french_first_and_english_by_a_switch(desk):
    assert locale("fr", "teranga.console").keys() == locale("en", "teranga.console").keys()
    assert "En attente" in desk.get("/").text
    assert "Waiting" in desk.get("/language/en", follow_redirects=True).text
