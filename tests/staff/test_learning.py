import re

import pytest

from teranga.knowledge.reading import read_file
from teranga.knowledge.reading.findings import Source
from teranga.store import lessons
from tests.rig.browser import path_of, write_as
from tests.rig.site import new_customer
from tests.rig.waiting import until

QUESTION = "Est-ce que vous faites la gravure d'un prénom sur les marmites ?"
ANSWER = "Oui, la gravure coûte 1 500 F et prend deux jours."
IN_OTHER_WORDS = "on peut faire graver un prénom sur une marmite ?"


def answered_and_closed(shop, question, answer, name="Koffi"):
    write_as(shop, customer := new_customer(), name, question)
    shop.ask(customer, "Je veux parler à quelqu'un")
    ticket = shop.conversation(customer)["ticket"]["id"]
    shop.act(ticket, "reply", text=answer).raise_for_status()
    shop.act(ticket, "close").raise_for_status()
    return customer


def bot_says(shop, question):
    return shop.ask(new_customer(), question)["text"]


def decide(shop, suggestion, decision, **words):
    body = {"agent": "awa", "decision": decision, **words}
    return shop.api.post(f"/v1/suggestions/{suggestion['id']}", json=body)


def test_what_she_answers_from_her_phone_once_the_bot_answers_from_then_on(shop, awa, customer):
    write_as(shop, customer, "Koffi Yao", f"Bonjour, c'est Koffi. {QUESTION}")
    shop.ask(customer, "Je veux parler à quelqu'un")
    ticket = shop.conversation(customer)["ticket"]["id"]
    said = f"Bonjour Koffi ! {ANSWER} Appelez-moi au 07 08 09 10 11."
    awa.say(said, awa.hears(f"#{ticket}", "gravure"))
    awa.tap(awa.hears("est à vous"), "Clore")
    card = awa.hears(f"Q : {QUESTION}\nR : {ANSWER}\n")
    assert said in shop.meta.texts(customer)
    assert "1 500" not in bot_says(shop, QUESTION)

    awa.tap(card, "Garder")
    awa.hears("est dans la FAQ")
    until(lambda: bot_says(shop, IN_OTHER_WORDS) == ANSWER)
    assert shop.suggestions() == []


def test_like_questions_are_one_suggestion_and_the_most_asked_is_first(shop):
    answered_and_closed(shop, QUESTION, ANSWER)
    answered_and_closed(shop, "Vous faites la gravure de prénom sur marmite ?", ANSWER)
    answered_and_closed(shop, "Avez-vous un parking pour les camions ?", "Oui, derrière la gare.")
    engraving, parking = shop.suggestions()
    assert (engraving["asked"], engraving["answer"], parking["asked"]) == (2, ANSWER, 1)

    assert decide(shop, parking, "reject").json()["status"] == "rejected"
    assert decide(shop, parking, "accept").status_code == 409
    assert decide(shop, engraving, "edit").status_code == 422
    assert decide(shop, engraving, "edit", answer=" ").status_code == 422
    assert decide(shop, {"id": 2**70}, "accept").status_code == 404
    decide(shop, engraving, "edit", answer="La gravure coûte 2 000 F.").raise_for_status()
    until(lambda: bot_says(shop, QUESTION) == "La gravure coûte 2 000 F.")
    assert "gare" not in bot_says(shop, "Avez-vous un parking pour les camions ?")
    answered_and_closed(shop, "Avez-vous un parking pour les camions ?", "Oui, derrière la gare.")
    assert shop.suggestions() == []


def test_another_town_is_another_question(shop):
    question = "Combien coûte la livraison express d'une grande bassine à {} ?"
    answered_and_closed(shop, question.format("Thiès"), "C'est 2 500 F.")
    answered_and_closed(shop, question.format("Kolda"), "C'est 9 000 F.")
    kolda, thies = shop.suggestions()
    decide(shop, kolda, "accept").raise_for_status()
    until(lambda: bot_says(shop, question.format("kolda")) == "C'est 9 000 F.")
    assert "9 000" not in bot_says(shop, question.format("thies"))
    assert shop.suggestions() == [thies]


def test_editing_an_entry_leaves_anothers_phrasings_alone(shop):
    for question in ("Vous livrez le dimanche ?", "Vous livrez le dimanche matin ?"):
        answered_and_closed(shop, question, "Oui, bien sûr.")
    decide(shop, shop.suggestions()[0], "accept").raise_for_status()
    learning = shop.parts.learning
    credit = learning.teach("awa", "Vous vendez à crédit ?", "Oui, bien sûr.")
    learning.edit(credit.id, "awa", credit.question, "Non.")
    assert [x.answer for x in learning.learned()] == ["Non.", "Oui, bien sûr.", "Oui, bien sûr."]


def test_a_disputes_settlement_is_not_proposed(shop, customer):
    ticket = shop.ticket_for(customer)
    shop.ask(customer, "Comment obtenir un dédommagement ?")
    shop.act(ticket, "reply", text="Passez demain, un mortier neuf vous attend.").raise_for_status()
    shop.act(ticket, "close").raise_for_status()
    assert shop.suggestions() == []


def test_in_the_console_she_accepts_edits_exports_and_removes(shop, awa):
    answered_and_closed(shop, QUESTION, ANSWER + " <b>promis</b> !")
    [suggestion] = shop.suggestions()
    lesson, edited = f"/bot/lessons/{suggestion['id']}", "1 800 F la gravure :\n- en deux jours"
    with shop.console("Awa") as desk:
        assert "&lt;b&gt;promis" in desk.get("/bot").text
        assert desk.post(f"/bot/suggestions/{suggestion['id']}/accept").status_code == 403
        assert desk.submit(f"/bot/suggestions/{suggestion['id']}/accept").status_code == 303
        refused = desk.submit(f"{lesson}/edit", question="", answer="Mon brouillon")
        assert (refused.status_code, "Mon brouillon" in refused.text) == (422, True)
        desk.submit(f"{lesson}/edit", question=QUESTION, answer=edited)
        until(lambda: bot_says(shop, QUESTION) == edited)

        table = desk.get("/bot/faq.csv").content
        assert b"'1 800 F" in table
        assert [(p.question, p.text) for p in read_file(Source("a.csv"), table)] == [
            (QUESTION, edited)
        ]
        desk.submit(f"{lesson}/remove")
        until(lambda: "1 800" not in bot_says(shop, QUESTION))


@pytest.mark.parametrize(
    ("text", "fault", "mended"),
    [
        ("Il y a un souci de bois sur les mortiers ?", "dispute", {"route": "dispute"}),
        ("Où est le magasin de Bouaké ?", "wrong", {"route": "simple"}),
    ],
)
def test_one_tap_corrects_a_route_or_an_answer(shop, awa, customer, text, fault, mended):
    before = shop.ask(customer, text)
    assert before["route"] == "simple"
    with shop.console("Awa") as desk:
        path = path_of(shop, customer)
        [action] = re.findall(r'action="(/bot/corrections/\d+)"', desk.get(path).text)
        done = desk.submit(action, fault=fault, back=path)
        assert f" · {desk.name}</a>" in desk.get(done.headers["location"]).text
    after = until(lambda: (a := shop.ask(new_customer(), text))["text"] != before["text"] and a)
    assert mended.items() <= after.items()
    assert "Treichville" in bot_says(shop, "Où est le magasin ?")


def test_a_menu_choice_proposes_a_phrasing(shop, customer):
    question = "je peux venir changer ou payer"
    menu = shop.ask(customer, question)
    assert menu["outcome"] == "clarified"
    chosen = shop.ask(customer, "1")["text"]
    [suggestion] = shop.suggestions("phrasing")
    assert (suggestion["question"].lower(), suggestion["answer"]) == (question, chosen)
    decide(shop, suggestion, "accept").raise_for_status()
    until(lambda: bot_says(shop, question) == chosen)


def test_a_phrasing_of_an_answer_in_several_lines_is_edited_in_a_browser(shop, awa):
    lines = "Petite : 1 500 F\nGrande : 2 000 F"
    with shop.parts.database.write() as connection:
        lesson = lessons.add(connection, "phrasing", 1, question="le prix", answer=lines)
    path = f"/bot/suggestions/{lesson.id}/edit"
    with shop.console("Awa") as desk:
        assert desk.submit(path, question="le tarif", answer="Gratuit").status_code == 422
        sent = desk.submit(path, question="le\r\ntarif", answer=lines.replace("\n", "\r\n"))
        assert sent.status_code == 303
    assert shop.sql("SELECT question, answer, status FROM lessons") == [
        ("le\ntarif", lines, "accepted")
    ]


def test_forgetting_a_customer_withdraws_what_was_learnt_from_her_unedited(shop):
    answered_and_closed(shop, "Vous faites la gravure de prénom sur marmite ?", ANSWER)
    unedited = answered_and_closed(shop, QUESTION, ANSWER)
    decide(shop, shop.suggestions()[0], "accept").raise_for_status()
    until(lambda: bot_says(shop, QUESTION) == ANSWER)
    edited = answered_and_closed(shop, "Vous louez des bâches ?", "Oui, 5 000 F la journée.")
    decide(shop, shop.suggestions()[0], "edit", answer="Oui, sur devis.").raise_for_status()
    pending = answered_and_closed(shop, "Avez-vous un parking ?", "Oui, derrière la gare.")
    for customer in (unedited, edited, pending):
        assert shop.run("forget", "whatsapp", customer, "--yes").returncode == 0
    assert shop.sql("SELECT answer FROM lessons") == [("Oui, sur devis.",)]
    until(lambda: "1 500" not in bot_says(shop, QUESTION))


PRIVATE = f"Bonjour Koffi ! {ANSWER} On la dépose chez Nogaye, villa 12."


def test_the_api_accepts_only_once_each_leftover_is_cleared(shop):
    answered_and_closed(shop, QUESTION, PRIVATE)
    [one] = shop.suggestions()
    assert (one["cuts"], one["leftovers"]) == (["Bonjour Koffi"], ["Nogaye", "villa 12"])
    refused = decide(shop, one, "accept", cleared=["Nogaye"])
    assert (refused.status_code, "villa 12" in refused.text) == (422, True)
    assert decide(shop, one, "edit", answer="Voyez Nogaye.").status_code == 422
    assert decide(shop, one, "reject", claered=[]).status_code == 422
    decide(shop, one, "accept", cleared=one["leftovers"]).raise_for_status()
    assert shop.sql("SELECT status, details FROM lessons") == [("accepted", None)]


def test_in_the_console_she_ticks_a_leftover_or_edits_it_out(shop, awa):
    answered_and_closed(shop, QUESTION, PRIVATE)
    path = f"/bot/suggestions/{shop.suggestions()[0]['id']}"
    words = {"question": QUESTION, "answer": f"{ANSWER} Demandez Nogaye."}
    with shop.console("Awa") as desk:
        page = desk.get("/bot").text
        assert "<q>Bonjour Koffi</q>" in page
        assert 'name="cleared" value="villa 12"' in page
        assert desk.submit(f"{path}/accept").status_code == 422
        refused = desk.submit(f"{path}/edit", **words)
        assert (refused.status_code, "Demandez Nogaye" in refused.text) == (422, True)
        assert desk.submit(f"{path}/edit", cleared="Nogaye", **words).status_code == 303


def test_her_phone_shows_the_cuts_and_cannot_keep_a_leftover(shop, awa):
    answered_and_closed(shop, QUESTION, PRIVATE)
    name = f"F{shop.suggestions()[0]['id']}"
    awa.say(f"garder {name}")
    awa.hears("« villa 12 »", "console")
    awa.say("faq")
    awa.hears("Retiré de la réponse : « Bonjour Koffi »")
    awa.say(f"corriger {name} {ANSWER}")
    awa.hears("est dans la FAQ")
