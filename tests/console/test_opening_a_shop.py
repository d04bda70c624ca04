"""From the printed link to a first order, and the owner's pages."""

import re

import pytest
from playwright.sync_api import expect

from tests.console.test_browser import check, press
from tests.rig.browser import PASSWORD, PHONE, Desk, new_agent, path_of
from tests.rig.site import TERANGA, new_customer
from tests.rig.waiting import until

READ = ["/settings", "/start", "/start/qr.png", "/bot/files", "/bot/faq.csv", "/overview/orders.csv", "/bot/files/understood?name=articles.csv", "/bot/files/download?name=orders.csv", *(f"/settings/{name}" for name in ("team", "channels", "backup", "journal"))]  # fmt: skip
CHANGED = ["/settings/profile/shop", "/settings/backup", "/settings/channels", *(f"/settings/team/{name}" for name in ("invite", "withdraw", "change", "remove")), *(f"/start/{name}" for name in ("shop", "prices", "alerts")), *(f"/catalogue/{name}" for name in ("change", "add", "announce", "undo", "photo")), "/bot/files", "/bot/files/remove", "/bot/files/kept", "/bot/files/understood?name=a"]  # fmt: skip


def test_from_the_printed_link_to_a_first_order(own_site, chromium, tmp_path):
    site = own_site(REDIS_URL="", DATABASE_URL="", TERANGA_SHOP_DIR="")
    site.environment = {k: v for k, v in site.environment.items() if "WHATSAPP" not in k}
    up = site.spawn(TERANGA, "up")
    link = until(lambda: re.search(r"http\S+/join/\S+", up.log.read_text()), 120)[0]
    page = chromium.new_page(viewport=PHONE, base_url=site.url)
    page.goto(link)
    page.get_by_label("Votre nom").fill("Binta")
    page.get_by_label("Mot de passe").fill(PASSWORD)
    press(page, "Créer mon compte")
    page.get_by_label("Nom de la boutique").fill("Chez Binta")
    page.get_by_label("Pays").select_option("ML")
    page.get_by_label("Horaires").fill("le matin")
    press(page, "Enregistrer")
    expect(page.get_by_role("alert")).to_contain_text("lun-ven")
    expect(page.get_by_label("Nom de la boutique")).to_have_value("Chez Binta")
    page.get_by_label("Horaires").fill("lun-sam 8h-19h")
    press(page, "Enregistrer")
    page.get_by_label("Ou tapez").fill("Savon noir 500 F\nBeurre de karité 2 000 F\nEncens 750 F")
    press(page, "Envoyer la liste")
    expect(page.locator("#understood")).to_contain_text("Beurre de karité : 2 000 F")
    check(page)
    expect(page.get_by_label("Ou tapez")).to_have_value(re.compile("Encens 750"))
    page.get_by_role("link", name="Continuer").click()

    def knows_her_prices():
        probe = new_customer()
        site.api.post("/v1/messages", json={"customer": probe, "text": "prix savon noir"})
        return "500 F" in site.settled(probe, "api")["messages"][-1]["text"]

    until(knows_her_prices)
    page.get_by_role("link", name="Ouvrir le chat").click()
    for count, text in enumerate(("je veux 2 savons noirs", "retrait", "76 12 34 56", "oui"), 1):
        page.get_by_label("Votre message").fill(text)
        press(page, "Envoyer")
        expect(page.locator(".bot")).to_have_count(count)
    expect(page.locator(".bot").last).to_contain_text("C-1, 1 000 F")
    page.go_back()
    page.get_by_label("WhatsApp").fill("76 12 34 56")
    press(page, "Enregistrer")
    expect(page.locator(".qr")).to_be_visible()
    assert site.sql("SELECT role, whatsapp FROM agents") == [("owner", "+22376123456")]
    assert 'timezone = "Africa/Bamako"' in (site.data / "restored_shop/shop.toml").read_text()
    assert page.goto(link).status == 404
    for name in ("", "/team", "/channels"):
        assert len(page.goto(f"/settings{name}").body()) < 70_000
        check(page)
    page.close()
    up.terminate()
    up.wait(30)


def test_every_owners_route_refuses_an_agent(site, desk, customer):
    link = re.search(r"/join/[\w-]+", desk.submit("/settings/team/invite", role="agent").text)[0]
    with Desk(site, f"agent{customer}") as agent:
        joining = {"csrf": agent.token(link), "name": agent.name, "password": PASSWORD}
        assert [agent.post(link, data=joining).status_code for _ in range(2)] == [303, 404]
        agent.csrf = agent.token("/")
        assert {path: agent.get(path).status_code for path in READ} == dict.fromkeys(READ, 403)
        assert {path: agent.submit(path).status_code for path in CHANGED} == dict.fromkeys(
            CHANGED, 403
        )
        assert {desk.get(path).status_code for path in READ} == {200}

        site.ticket_for(customer)
        agent.submit(f"{path_of(site, customer)}/refund", order="CA-1", amount="500")
        [(approval,)] = site.sql("SELECT id FROM approvals WHERE proposed_by = ?", agent.name)
        assert [
            one.submit(f"/approvals/{approval}/accept").status_code for one in (agent, desk)
        ] == [403, 303]
        desk.submit(f"{path_of(site, customer)}/refund", order="CA-2", amount="500")
        [(his,)] = site.sql("SELECT max(id) FROM approvals WHERE proposed_by = ?", desk.name)
        edits = (
            agent.submit(f"/approvals/{his}/edit", **{"arg.amount": sum_})
            for sum_ in ("900", "400")
        )
        assert [edit.status_code for edit in edits] == [403, 303]
        assert [
            desk.submit("/settings/team/remove", account=name).status_code
            for name in (desk.name, agent.name)
        ] == [409, 303]
        assert (agent.get("/").status_code, agent.name in desk.get("/settings/journal").text) == (
            303,
            True,
        )


@pytest.fixture
def profile(site):
    path = site.shop / "shop.toml"
    before = path.read_text()
    path.write_text(f"# Her comment\n{before}idle_minutes = 30  # and another\n")
    yield path
    path.write_text(before)


def test_settings_change_the_file_and_keep_its_comments(desk, profile):
    save = "/settings/profile/"
    assert desk.submit(f"{save}service", idle_minutes="45", summary_hour="").status_code == 303
    desk.submit(f"{save}payment", **{"payment.wave": "07 00 00 00 00", "payment.cash": "no"})
    desk.submit(f"{save}canned", **{"key.1": "Merci", "text.1": 'Merci "beaucoup"\r\n[a]'})
    for section, wrong in [("service", {"idle_minutes": "-1"}), ("service", {"timezone": "Mars"}), ("wording.fr", {"key.1": "greeting", "text.1": "{secret}"})]:  # fmt: skip
        refused = desk.submit(f"{save}{section}", **wrong)
        assert (refused.status_code, 'aria-invalid="true"' in refused.text) == (422, True)
    kept = (
        "# Her comment",
        "idle_minutes = 45  # and another",
        "cash = false",
        "summary_hour = false",
    )
    assert [words for words in kept if words not in profile.read_text()] == []
    assert "Merci &#34;beaucoup" in desk.get("/settings").text


def test_a_backup_downloads_encrypted_and_restores(site, own_site, tmp_path):
    with Desk(site, new_agent(site)) as desk:
        desk.log_in()
        assert "whatsapp accepts" in desk.submit("/settings/channels").text
        assert desk.submit("/settings/backup", passphrase="court").status_code == 422
        (file := tmp_path / "backup").write_bytes(
            desk.submit("/settings/backup", passphrase=PASSWORD).content
        )
    other = own_site(REDIS_URL="")
    assert (
        "passphrase is wrong" in other.run("restore", file, "--yes", input="another one\n").stderr
    )
    other.run("restore", file, "--yes", input=f"{PASSWORD}\n").check_returncode()
    assert other.sql("SELECT role FROM agents WHERE name = ?", desk.name) == [("owner",)]
