"""A shop's own graph, retriever and messages, and the explanation of a turn."""

import json

import pytest

from tests.rig.browser import Desk, new_agent, path_of
from tests.rig.openai import reply
from tests.rig.site import new_customer
from tests.rig.waiting import until

BRAIN = """
import time
from pathlib import Path
from langgraph.graph import START, MessagesState, StateGraph
import teranga.app.worker

teranga.app.worker.OWN_CODE_SECONDS = 2

class State(MessagesState):
    categorie: str

def answer(state):
    said = state["messages"][-1].text
    time.sleep(60 * (said == "hang"))
    if said == "crash" and not Path(__file__).with_name("mended").exists():
        raise KeyError("the cause")
    return {"messages": [("ai", f"{len(state['messages'])} {said}")], "categorie": said}

def build(checkpointer):
    return StateGraph(State).add_node(answer).add_edge(START, "answer").compile(checkpointer)
"""


def test_a_graph_of_ones_own_names_its_routes_and_its_failures_end_in_tickets(own_site, customer):
    site = own_site(TERANGA_GRAPH="brain:build")
    (site.shop / "brain.py").write_text(BRAIN)
    site.start()
    replies = [site.ask(customer, text) for text in ("own route", "dispute")]
    assert [(r["text"], r["route"], r["outcome"]) for r in replies] == [
        ("1 own route", "own_route", "answered"), ("3 dispute", "dispute", "escalated"),
    ]  # fmt: skip
    hung, crashed = new_customer(), new_customer()
    site.write(hung, "hang")
    message = site.write(crashed, "crash")
    tickets = [site.settled(one)["ticket"] for one in (hung, crashed)]
    assert [ticket["reason"] for ticket in tickets] == ["error", "error"]
    assert "KeyError: 'the cause'" in site.run("explain", message).stdout
    assert "the cause" not in site.logs()

    (site.shop / "mended").touch()
    with Desk(site, new_agent(site)) as desk:
        desk.log_in()
        path = path_of(site, crashed)
        assert "Relancer" in desk.get(path).text
        desk.submit(f"{path}/retry", ticket=tickets[1]["id"])
        site.act(tickets[1]["id"], "retry")
    after = site.settled(crashed)
    assert ([m["text"] for m in after["messages"]][2:], after["ticket"]) == (["1 crash"], None)


@pytest.mark.parametrize(
    ("setting", "cause"),
    [({"TERANGA_GRAPH": "nowhere:build"}, "No module named"), ({"TERANGA_GRAPH": "json:loads"}, "TypeError"), ({"TERANGA_RETRIEVER": "os:sep"}, "neither")],
)  # fmt: skip
def test_a_wrong_import_stops_the_start_with_its_cause(site, setting, cause):
    refused = site.run("worker", **setting)
    assert (refused.returncode, cause in refused.stderr) == (2, True)


def test_a_turn_is_explained_with_its_rejected_draft(site, customer):
    site.model.refuse("passages", *reply("Nous livrons pour 98 765 F."))
    message = site.write(customer, "Quels sont les délais de livraison ?")
    answer = site.settled(customer)["messages"][-1]
    steps = json.loads(site.run("explain", message, "--json").stdout)
    assert (steps["route"], "98 765" in steps["rejected"][0]["text"], bool(steps["passages"])) == ("simple", True, True)  # fmt: skip
    assert "98 765" in site.run("explain", answer["id"]).stdout


def test_the_shop_writes_first_once_and_inside_the_rules(site, customer):
    def write(channel, to, **more):
        sent = {"agent": "crm", "text": "Votre colis est là.", **more}
        return site.api.post(f"/v1/conversations/{channel}/{to}/messages", json=sent).status_code

    assert [write("whatsapp", customer), write("web", customer), write("api", customer)] == [
        409,
        404,
        202,
    ]
    first = site.write(customer, type="location", location={"latitude": 5.3, "longitude": -4})
    site.ask(customer, type="image", image={"id": site.meta.host(b"photo", "image/png")})
    assert [write("whatsapp", customer, id="a") for _ in range(2)] == [202, 202]
    assert site.settled(customer)["messages"][0]["location"]["longitude"] == -4
    assert site.meta.texts(customer).count("Votre colis est là.") == 1
    later = site.api.get(f"/v1/conversations/whatsapp/{customer}", params={"after": first}).json()
    [file] = [file for message in later["messages"] for file in message["files"]]
    assert (site.api.get(file["url"]).content, later["messages"][0]["id"] != first) == (
        b"photo",
        True,
    )

    site.act(later["ticket"]["id"], "notes", text="Entre nous")
    assert (
        site.api.get(f"/v1/tickets/{later['ticket']['id']}/notes").json()["notes"][0]["text"]
        == "Entre nous"
    )
    site.ask(customer, "STOP")
    assert until(lambda: write("whatsapp", customer) == 409)
    too_long = {"customer": "a", "text": "b", "metadata": {"c": "d" * 4000}}
    assert site.api.post("/v1/messages", json=too_long).status_code == 422
