import pytest

from tests.rig.browser import Desk, path_of, write_as
from tests.rig.waiting import until

ACTS = ["claim", "reply", "note", "resend", "hand", "take_over", "release", "close", "refund", "change_order", "rename"]  # fmt: skip


@pytest.fixture
def case(site, customer):
    ticket = site.ticket_for(customer)
    return path_of(site, customer), ticket


def twice(desk, path, **fields):
    assert [desk.submit(path, **fields).status_code for _ in range(2)] == [303, 303]


def holder(site, ticket):
    return site.sql("SELECT status, agent FROM tickets WHERE id = ?", ticket)[0]


def test_no_action_without_a_login_and_its_own_form(site, new_desk, case):
    (path, ticket), desk, other = case, new_desk(), new_desk()
    decisions = [f"/approvals/1/{verdict}" for verdict in ("accept", "reject", "done")]
    with Desk(site) as guest:
        for url in [*(f"{path}/{act}" for act in ACTS), *decisions, "/logout"]:
            assert guest.submit(url, ticket=ticket, text="x").headers["location"] == "/login"
            assert desk.submit(url, ticket=ticket, text="x", csrf=other.csrf).status_code == 403
    assert holder(site, ticket) == ("open", None)


def test_the_wrong_agent_is_told_who_has_it_and_keeps_her_draft(site, new_desk, case):
    (path, ticket), desk, other = case, new_desk(), new_desk()
    twice(desk, f"{path}/claim", ticket=ticket)
    for act in ("claim", "take_over", "release", "close", "reply"):
        refused = other.submit(f"{path}/{act}", ticket=ticket, text="Mon mot", colleague=other.name)
        assert refused.status_code == 409
        assert f"{desk.name} s’occupe déjà" in refused.text
    assert ">Mon mot</textarea>" in refused.text
    assert holder(site, ticket) == ("claimed", desk.name)


def test_each_action_twice_acts_once(site, new_desk, case, customer):
    (path, ticket), desk, other = case, new_desk(), new_desk()
    twice(desk, f"{path}/reply", ticket=ticket, text="Désolée")
    twice(desk, f"{path}/note", text="Entre nous")
    twice(desk, f"{path}/hand", ticket=ticket, colleague=other.name)
    assert holder(site, ticket) == ("claimed", other.name)
    twice(desk, f"{path}/take_over", ticket=ticket, colleague=other.name)
    twice(desk, f"{path}/release", ticket=ticket)
    assert holder(site, ticket) == ("open", None)
    twice(desk, f"{path}/close", ticket=ticket, seen=site.settled(customer)["messages"][-1]["id"])
    assert holder(site, ticket) == ("closed", desk.name)
    assert site.meta.texts(customer)[1:] == ["Désolée"]
    page = desk.get(path).text
    assert [page.count(words) for words in ("Entre nous", "a confié", "a repris")] == [1, 1, 1]


def test_close_is_refused_over_an_unseen_message(site, desk, case, customer):
    path, ticket = case
    seen = site.settled(customer)["messages"][-1]["id"]
    site.ask(customer, "Allô ?")
    assert "vient d’écrire" in desk.submit(f"{path}/close", ticket=ticket, seen=seen).text


def test_a_failed_reply_is_plain_and_is_sent_again_once(site, new_desk, case, customer):
    (path, ticket), desk, other = case, new_desk(), new_desk()
    desk.submit(f"{path}/reply", ticket=ticket, text="Désolée")
    reply = site.settled(customer)["messages"][-1]
    site.report(site.meta.sent_to(customer)[-1]["id"], "failed")
    until(lambda: "failed" in site.statuses(customer))
    assert "Échec de l’envoi" in desk.get(path).text
    assert other.submit(f"{path}/resend", ticket=ticket, message=reply["id"]).status_code == 409
    twice(desk, f"{path}/resend", ticket=ticket, message=reply["id"])
    site.settled(customer)
    assert site.meta.texts(customer).count("Désolée") == 2
    assert "Renvoyé" in desk.get(path).text


def test_search_finds_a_conversation_with_no_ticket_to_step_into(site, desk):
    path = write_as(site, "2250544556677", "Aïssatou Éboué", "Bonjour")
    site.sql("UPDATE messages SET text = 'Un PAGNE doré' WHERE text = 'Bonjour' AND conversation_id = ?", path.split("/")[-1])  # fmt: skip
    for typed in ("aissatou eboue", "05 44 55 66 77", "+225 0544-556677", "44556677", "pagne dore"):
        assert f'"{path}"' in desk.get("/", params={"q": typed}).text, typed
    for typed in ("%_%_(", "zq\x00zq", "#" + "9" * 30):
        assert "Aucune conversation" in desk.get("/", params={"q": typed}).text
    assert "<mark>PAGNE</mark>" in desk.get("/?q=pagne").text
    twice(desk, f"{path}/rename", text="Tantie Aïssa")
    write_as(site, "2250544556677", "Aïssatou Éboué", "Merci")
    page = desk.get(path).text
    assert "<title>Tantie Aïssa" in page.replace(") ", "<title>")
    assert ("CA-102" in page, "CA-101" in page, "Pourquoi" in page) == (True, False, True)
    assert desk.submit(f"{path}/reply", ticket="", text=" ").status_code == 422
    twice(desk, f"{path}/reply", ticket="", text="Je prends la suite")
    assert site.settled("2250544556677")["ticket"]["agent"] == desk.name


@pytest.mark.parametrize(
    ("act", "verdict", "status"),
    [("refund", "accept", "accepted"), ("refund", "edit", "edited"), ("change_order", "reject", "rejected")],
)  # fmt: skip
def test_an_approval_is_proposed_and_decided_once(site, new_desk, case, act, verdict, status):
    (path, _), desk, other = case, new_desk(), new_desk()
    twice(desk, f"{path}/{act}", order="CA-1", amount="500", text="Cassé")
    [(approval,)] = site.sql("SELECT id FROM approvals WHERE proposed_by = ?", desk.name)
    url = f"/approvals/{approval}/{verdict}"
    twice(
        desk,
        url,
        **{"arg.amount": "400" if verdict == "edit" else "500", "arg.reason": "Cassé\r\n"},
    )
    assert f"{desk.name} a déjà pris" in other.submit(url).text
    [row] = site.sql("SELECT status, decided_by, args FROM approvals WHERE id = ?", approval)
    assert (*row[:2], "400" in row[2]) == (status, desk.name, verdict == "edit")


def test_markup_is_shown_as_text(site, desk, customer):
    markup = '"><b id=x>'
    document = {"id": "1", "filename": markup, "caption": markup}
    path = write_as(site, customer, markup, type="document", document=document)
    desk.submit(f"{path}/note", text=markup)
    desk.submit(f"{path}/refund", order=markup, amount="1")
    for url in (path, f"/?q={markup}", "/approvals"):
        page = desk.get(url).text
        assert ("<b id=x>" in page, "&lt;b id=x&gt;" in page) == (False, True)


def test_bad_addresses_are_refused(desk):
    for url in (
        f"/conversations/{2**70}",
        "/conversations/x",
        "/?view=x",
        f"/?after={2**70}",
        "/x",
    ):
        refused = desk.get(url)
        assert (refused.status_code in {404, 422}, "<h1" in refused.text) == (True, True)
