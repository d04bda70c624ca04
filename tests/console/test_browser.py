import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.rig.browser import DESKTOP, PHONE, path_of, write_as
from tests.rig.waiting import until

expect.set_options(timeout=25_000)


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def check(page):
    found = Axe().run(page).response["violations"]
    assert [(fault["id"], fault["nodes"][0]["html"]) for fault in found] == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


@pytest.mark.parametrize(
    ("viewport", "scheme"), [(PHONE, "light"), (DESKTOP, "dark")], ids=["phone", "desktop"]
)
def test_a_dispute_from_arrival_to_close(site, new_page, customer, viewport, scheme):
    # Other tests' tickets would push this one off the first page.
    site.sql("UPDATE tickets SET rank = rank + 1e6 WHERE closed_at IS NULL")
    page = new_page(viewport, color_scheme=scheme)
    write_as(site, customer, f"Aya {customer}", "Mon mortier est arrivé cassé !")
    expect(page.locator("#list")).to_contain_text(customer)
    check(page)
    page.get_by_role("link", name=customer).click()

    page.get_by_label("Votre message").fill("Toutes nos excuses")
    site.ask(customer, "Vous êtes là ?")
    expect(page.locator("#transcript")).to_contain_text("Vous êtes là ?")
    page.reload()
    expect(page.get_by_label("Votre message")).to_have_value("Toutes nos excuses")
    press(page, "Envoyer")
    expect(page.locator(".bubble.agent")).to_contain_text("Envoyé")
    expect(page.get_by_label("Votre message")).to_have_value("")
    site.report(site.meta.sent_to(customer)[-1]["id"], "delivered")
    expect(page.locator(".bubble.agent")).to_contain_text("Remis")

    check(page)
    press(page, "Clore")
    page.wait_for_selector("#list")
    assert site.settled(customer)["ticket"] is None
    for path in ("/approvals", "/login", "/nulle-part"):
        page.goto(path)
        check(page)


def test_two_agents_race_and_one_is_told_who_has_it(site, new_page, customer):
    site.ticket_for(customer)
    # With no script, the second page still offers the ticket, as a slow one would.
    first, second = new_page(DESKTOP), new_page(java_script_enabled=False)
    for page in (first, second):
        page.goto(path_of(site, customer))
    press(first, "Prendre")
    until(lambda: site.conversation(customer)["owner"] == "human")
    press(second, "Prendre")
    expect(second.get_by_role("alert")).to_contain_text(f"{first.agent} s’occupe déjà")


def test_polling_catches_up_after_a_dropped_connection(site, new_page, customer):
    site.ticket_for(customer)
    page = new_page()
    page.route("**/events*", lambda route: route.abort())
    page.goto(path_of(site, customer))
    page.get_by_label("Votre message").fill("Brouillon")
    page.context.set_offline(True)
    expect(page.locator("#offline")).to_be_visible()
    site.ask(customer, "Toujours rien")
    page.context.set_offline(False)
    expect(page.locator("#transcript")).to_contain_text("Toujours rien")
    expect(page.locator("#offline")).to_be_hidden()
    expect(page.get_by_label("Votre message")).to_have_value("Brouillon")


def test_she_teaches_tries_and_uploads_from_a_phone(site, new_page):
    page = new_page()
    page.get_by_text("Menu").click()
    page.get_by_role("link", name="Bot").first.click()
    check(page)
    page.get_by_role("link", name="Essayer").click()
    page.get_by_role("textbox").fill("Vous louez des bâches ?")
    press(page, "Essayer")
    page.get_by_text("Apprendre une réponse au bot").click()
    page.get_by_label("Réponse").fill("Oui, à la journée.")
    check(page)
    press(page, "Enregistrer")
    page.get_by_text("Modifier ou supprimer").click()
    check(page)
    press(page, "Supprimer")
    expect(page.locator("main")).to_contain_text("rien appris")
    page.get_by_role("link", name="Fichiers").click()
    page.set_input_files("[type=file]", {"name": "a.doc", "mimeType": "a/b", "buffer": b"x"})
    press(page, "Envoyer le fichier")
    expect(page.get_by_role("alert")).to_contain_text("illisible")
    check(page)
