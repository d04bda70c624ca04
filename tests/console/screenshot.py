"""Makes docs/images/console.png from the real console. Given a folder, shoots every page there."""

import base64
import sys
import tempfile
from pathlib import Path

from tests.rig import browser, buying
from tests.rig.browser import DESKTOP, PHONE, Desk, log_in, new_agent, write_as
from tests.rig.site import ROOT, Site

CANNED = """
[canned]
"Excuses" = "Toutes nos excuses pour ce désagrément."
"Demander une photo" = "Pouvez-vous nous envoyer une photo de l'article ?"
"""


def stage(site):
    """Invented customers, through the real webhook and worker."""
    desk, aya = Desk(site, new_agent(site, "Awa")), "2250708091011"
    new_agent(site, "Koffi")
    desk.log_in()
    write_as(site, "2250544556677", "Yao Kouassi", "On m'a débité deux fois, remboursez-moi !")
    write_as(site, "2250102030405", "Mariam Traoré", "Je veux parler à un conseiller")
    write_as(site, "2250506070809", "Serge N'Guessan", type="audio", audio={"id": "1"})
    write_as(
        site, "2250709080706", "Fanta Koné", "Mon colis n'est jamais arrivé, c'est inadmissible"
    )
    write_as(site, aya, "Aya Bamba", "Bonjour")
    buying.buy(site, aya)
    buying.say(site, "2250166666666", "je veux 3 louches et un mortier")
    path = write_as(site, aya, "Aya Bamba", "Mon mortier est arrivé cassé !")
    desk.submit(f"{path}/reply", text="Bonjour Aya, toutes nos excuses. Je regarde tout de suite.")
    site.settled(aya)
    site.report(site.meta.sent_to(aya)[-1]["id"], "read")
    desk.submit(f"{path}/note", text="Le livreur confirme : le carton est tombé.")
    desk.submit(f"{path}/refund", order="CA-101", amount="19500", text="Mortier cassé")
    return path


def stage_lessons(site):
    """Return the page of a conversation in which the bot answered."""
    for customer, question, answer in [
        ("2250111111111", "Vous louez des bâches ?", "Oui, 5 000 F la journée, avec une caution."),
        ("2250122222222", "Avez-vous un parking ?", "Oui, derrière la gare. Il est gratuit."),
    ]:
        write_as(site, customer, "Ali", f"{question} Je veux parler à un conseiller")
        ticket = site.conversation(customer)["ticket"]["id"]
        site.act(ticket, "reply", "Awa", text=answer)
        site.act(ticket, "close", "Awa")
    first = site.api.get("/v1/suggestions").json()["suggestions"][0]["id"]
    site.api.post(f"/v1/suggestions/{first}", json={"agent": "Awa", "decision": "accept"})
    return write_as(site, "2250133333333", "Sita", "Où est le magasin ?")


def shoot_teaching(page, answered):
    for address in ("/bot", "/bot/lessons", "/bot/files", "/bot/try", answered):
        page.goto(address)
        if address == "/bot/try":
            page.get_by_role("textbox").fill("C'est combien le mortier ?")
            page.get_by_role("button", name="Essayer").click()
            page.wait_for_selector("#tried")
        elif address in {answered, "/bot/lessons"}:
            page.locator(".bubble summary, .lesson summary").last.click()
        yield address, page.screenshot(animations="disabled")


def shoot(chromium, site, path, folder):
    shots, answered = {}, folder and stage_lessons(site)
    for size, viewport in {"phone": PHONE, "desktop": DESKTOP}.items():
        page = chromium.new_page(base_url=site.url, viewport=viewport)
        page.goto("/login")
        shots[f"login-{size}"] = page.screenshot(animations="disabled")
        log_in(page, "Awa")
        pages = {"inbox": "/?view=all", "conversation": path}
        if folder:
            pages |= {"approvals": "/approvals", "overview": "/overview", "side": f"{path}#side"}
            pages |= {"orders": "/orders", "baskets": "/orders?view=baskets"}
            pages |= {"catalogue": "/catalogue?q=mortier"}
            pages |= {"understood": "/bot/files/understood?name=articles.csv"}
        for name, address in pages.items():
            page.emulate_media(color_scheme="dark" if name == "side" else "light")
            page.goto(address)
            shots[f"{name}-{size}"] = page.screenshot(animations="disabled")
        page.emulate_media(color_scheme="light")
        for name, shot in shoot_teaching(page, answered) if folder else ():
            shots[f"{name}-{size}"] = shot
        page.close()
    return shots


def side_by_side(chromium, images, target, width):
    style = "border-radius:14px;box-shadow:0 2px 12px #0005"
    tags = "".join(
        f'<img style="{style}" src="data:image/png;base64,{base64.b64encode(image).decode()}">'
        for image in images
    )
    page = chromium.new_page(viewport={"width": width, "height": 400})
    layout = "margin:24px;display:flex;flex-wrap:wrap;gap:24px;align-items:center"
    page.set_content(f'<body style="{layout}">{tags}')
    page.screenshot(path=target, full_page=True)


def main(folder=None):
    if not browser.CHROMIUM:
        sys.exit(browser.NO_CHROMIUM)
    with tempfile.TemporaryDirectory() as scratch, Site(scratch) as site:
        with (site.shop / "shop.toml").open("a") as profile:
            profile.write(CANNED)
        path = stage(site.start())
        with browser.chromium() as chromium:
            shots = shoot(chromium, site, path, folder)
            pair = [shots["inbox-phone"], shots["conversation-desktop"]]
            side_by_side(chromium, pair, ROOT / "docs" / "images" / "console.png", 1712)
            for size, width in {"phone": 2330, "desktop": 2640}.items() if folder else ():
                images = [image for name, image in shots.items() if name.endswith(size)]
                side_by_side(chromium, images, Path(folder) / f"{size}.png", width)


if __name__ == "__main__":
    main(*sys.argv[1:])
