"""In Chromium: no tap does what was not meant, and nothing typed is lost."""

import pytest
from playwright.sync_api import expect

from tests.console.test_browser import check, press
from tests.rig.browser import path_of, write_as
from tests.rig.site import new_customer
from tests.rig.waiting import until


def refund(site, customer, amount="15500", order=None):
    args = {"order": order or f"CA-{customer}", "amount": amount}
    about = {"agent": "awa", "channel": "whatsapp", "customer": customer}
    return site.api.post("/v1/approvals", json={**about, "action": "refund", "args": args})


def decided(site, approval):
    listed = site.api.get("/v1/approvals").json()["approvals"]
    return next(one for one in listed if one["id"] == approval["id"])


def centre(button):
    button.click(trial=True)
    box = button.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


@pytest.fixture
def page(site, new_page, customer):
    """An agent, on the conversation of a customer who has complained."""
    site.ticket_for(customer)
    page = new_page()
    page.goto(path_of(site, customer))
    return page


def test_a_refund_from_its_proposal_to_done(site, page, customer):
    page.get_by_text("Proposer un remboursement").click()
    page.locator("#propose-refund [name=order]").fill(f"CA-{customer}")
    page.get_by_label("Montant").fill("-5000")
    press(page, "Proposer")
    expect(page.locator("#propose-refund [role=alert]")).to_contain_text("supérieur à zéro")
    expect(page.get_by_label("Montant")).to_have_value("-5000")
    page.get_by_label("Montant").fill("15 500")
    press(page, "Proposer")
    page.get_by_text("Modifier", exact=True).click()
    page.locator(".approval").get_by_label("Montant").fill("5 000 F")
    check(page)
    press(page, "Accepter")
    expect(page.locator(".bubble.staff")).to_contain_text(f"CA-{customer} · 5 000 F")
    expect(page.locator(".bubble.agent")).to_contain_text(f"CA-{customer}, montant : 5 000 F")
    press(page, "Clore")
    page.wait_for_selector("#list")

    again = refund(site, customer, order=f"ca {customer}").json()
    page.goto("/approvals")
    expect(page.locator(f"#approval-{again['id']}")).to_contain_text("autre remboursement")
    first = page.locator(".approval.edited", has_text=customer)
    first.get_by_role("button", name="C’est fait").click()
    expect(first).to_contain_text(f"Effectué · {page.agent}")
    assert site.settled(customer)["messages"][-1]["text"].startswith("Votre remboursement est fait")


def test_a_late_tap_decides_no_other_refund(site, new_page):
    site.sql("UPDATE approvals SET status = 'cancelled', result = 'dropped', decided_at = NULL")
    customers = [new_customer(), new_customer()]
    first, second = (refund(site, site.ask(one, "echo a") and one).json() for one in customers)
    page = new_page()
    page.goto("/approvals")
    spot = centre(page.get_by_role("button", name="Accepter").first)
    page.mouse.click(*spot)
    expect(page.locator(f"#approval-{first['id']}")).to_contain_text("À faire à la main")
    page.get_by_role("button", name="Accepter").click(trial=True)
    page.mouse.click(*spot)
    page.get_by_role("button", name="Accepter").click(trial=True)
    assert [decided(site, one)["status"] for one in (first, second)] == ["accepted", "pending"]


def test_a_late_tap_on_prendre_neither_releases_nor_takes_over(site, page, new_page, customer):
    other = new_page()
    other.goto(page.url)
    spot = centre(page.get_by_role("button", name="Prendre"))
    page.mouse.click(*spot)
    expect(other.locator("#who")).to_contain_text(f"{page.agent} s’occupe déjà")
    for each, name in ((page, "Libérer"), (other, "Reprendre")):
        button = each.get_by_role("button", name=name)
        expect(button).to_have_css("animation-name", "settle")
        button.click(trial=True)
        each.mouse.click(*spot)
        button.click(trial=True)
    assert site.conversation(customer)["ticket"]["agent"] == page.agent


def test_her_text_is_kept_until_it_is_sent_and_no_longer(site, page, new_page, customer):
    path, colleague = page.url, new_page()
    page.get_by_label("Votre message").fill("Entre nous")
    tab = page.context.new_page()
    page.close()
    tab.goto(path)
    box = tab.get_by_label("Votre message")
    tab.route("**/note", lambda route: route.abort(), times=1)
    press(tab, "Note privée")
    expect(tab.locator("#unsent")).to_contain_text("gardé")
    expect(box).to_have_value("Entre nous")
    press(tab, "Note privée")
    expect(tab.locator(".bubble.staff")).to_contain_text("Entre nous")
    tab.goto("/?view=all")
    tab.go_back()
    expect(box).to_have_value("")
    tab.locator("#back").click()
    expect(tab).to_have_url("/?view=all")
    tab.goto(path)

    tab.set_viewport_size({"width": 360, "height": 340})
    box.fill("Un\ndeux\ntrois\nquatre\nRappelle-la")
    expect(tab.locator("#send")).to_be_in_viewport(ratio=1)
    assert tab.locator(".scroll").bounding_box()["height"] > 140
    tab.get_by_text("Confier à un collègue").click()
    tab.get_by_label("Collègue").select_option(colleague.agent)
    press(tab, "Confier")
    expect(colleague.get_by_role("link", name="À moi")).to_have_text("À moi 1")
    assert colleague.title().startswith("(")
    colleague.goto(path)
    expect(colleague.locator("#transcript")).to_contain_text("Rappelle-la")
    assert len(site.meta.texts(customer)) == 1


def test_a_wrong_answer_is_marked_and_put_right(site, new_page, customer):
    page, question = new_page(), "echo vous affûtez les machettes"
    page.goto(write_as(site, customer, "Aya", question))
    page.get_by_text("Pourquoi ?").click()
    page.locator("[value=off_topic]").click()
    expect(page.locator(".tag.bad")).to_contain_text(page.agent)
    site.sql("DELETE FROM lessons WHERE decided_by = ?", page.agent)
    page.reload()
    page.get_by_text("Pourquoi ?").click()
    press(page, "Mauvaise réponse")
    page.get_by_label("La bonne réponse").fill("Oui, le samedi.")
    press(page, "Enregistrer")
    expect(page.locator(".bubble.bot")).to_contain_text("La bonne réponse · Oui, le samedi.")
    expect(page.locator(".tag.bad")).to_contain_text("Mauvaise réponse")

    page.goto("/bot/lessons?q=samedi")
    page.get_by_text("Modifier ou supprimer").click()
    site.sql("UPDATE lessons SET answer = 'Le lundi.' WHERE answer = 'Oui, le samedi.'")
    page.locator(".lesson[id]").get_by_label("Réponse").fill("Le jeudi.")
    page.locator(".lesson[id]").get_by_role("button", name="Enregistrer").click()
    expect(page.get_by_role("alert")).to_contain_text("a modifié ceci")
    expect(page.locator("details[open]").get_by_label("Réponse")).to_have_value("Le jeudi.")
    site.sql("DELETE FROM lessons WHERE decided_by = ?", page.agent)


def test_a_list_under_another_name_asks_to_replace_the_old(site, desk, new_page):
    old = site.shop / "knowledge" / "Mes prix.csv"
    old.write_text("Article,Prix\nBrouette,25000\nArrosoir,3000\n")
    page = new_page()
    page.goto("/bot/files")
    new = b"Article,Prix\nBrouette,27000\nArrosoir,3000\n"
    for name, words in (
        ("IMG_1.jpg", "ne lit pas les photos"),
        ("Mes prix (1).csv", "Brouette : 25 000 F → 27 000 F"),
    ):
        page.set_input_files("[type=file]", {"name": name, "mimeType": "a/b", "buffer": new})
        press(page, "Envoyer le fichier")
        expect(page.get_by_role("alert")).to_contain_text(words)
    with page.expect_navigation():  # a browser that is closed in the middle of it can hang
        press(page, "Remplacer")
    until(lambda: old.read_bytes() == new)
    assert list(old.parent.glob("Mes prix*")) == [old]
    desk.submit("/bot/files/remove", name="knowledge/Mes prix.csv")


@pytest.mark.parametrize("amount", ["abc", "-5000", "0", 0, True, "5 €", 10.5])
def test_what_is_no_amount_is_refused(site, amount):
    site.ask("2250100009999", "echo a")
    assert refund(site, "2250100009999", amount).status_code == 422
