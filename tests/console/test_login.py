import json

from console.guesses import BY_ADDRESS, BY_NAME
from console.wording import catalogue
from tests.rig.browser import PASSWORD, Desk


def test_accounts_are_managed_with_no_redis(own_site):
    site = own_site()
    add = ("agents", "add", "awa", "--whatsapp", "221770000101", "--password-stdin")
    assert site.run(*add, input=PASSWORD + "\n").returncode == 0
    listed = json.loads(site.run("agents", "list", "--json").stdout)
    assert listed == {
        "agents": [{"name": "awa", "whatsapp": "+221770000101", "telegram": None, "hours": None}]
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


def test_guesses_are_limited_by_name_and_by_address(site, new_desk):
    desk, other = new_desk(), new_desk()
    assert {desk.log_in("wrong").status_code for _ in range(BY_NAME)} == {401}
    assert desk.log_in().status_code == 429
    assert other.log_in().status_code == 303
    for _ in range(BY_ADDRESS):
        desk.log_in("wrong")
    assert other.log_in().status_code == 429


def test_pages_need_a_login(site):
    with Desk(site) as guest:
        for path in ("/", "/approvals", "/overview", "/conversations/1", "/events"):
            assert guest.get(path).headers["location"].startswith("/login")
        assert guest.post("/login", data={"name": "a", "password": "b"}).status_code == 403


def test_french_first_and_english_by_a_switch(desk):
    assert catalogue("fr").keys() == catalogue("en").keys()
    assert "En attente" in desk.get("/").text
    assert "Waiting" in desk.get("/language/en", follow_redirects=True).text
