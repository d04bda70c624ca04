"""A hosted model that is slow, down, rate-limited or babbling."""

import time

import pytest

from tests.rig.browser import Desk, new_agent
from tests.rig.openai import completion, refusal
from tests.rig.server import HANG_UP, Gate
from tests.rig.site import Site, in_letters, new_customer
from tests.rig.waiting import until

ALWAYS = -1


@pytest.fixture(scope="module")
def _site(tmp_path_factory):
    settings = {"TERANGA_MODEL_TIMEOUT": "2", "TERANGA_SLOTS": "10"}
    with Site(tmp_path_factory.mktemp("model"), hosted=True, **settings) as site:
        yield site.start()


@pytest.fixture
def site(_site):
    yield _site
    _site.model.heal()
    until(lambda: _site.ask(new_customer(), "echo de retour")["text"] == "echo de retour")


@pytest.mark.parametrize("fault", ["slow", "down", "hanging up", "limited", "unpaid"])
def test_the_local_model_answers_and_a_dead_model_is_not_asked_again(site, customer, fault):
    gate = Gate()
    responses = {
        "down": (503, {"error": {"message": "down"}}),
        "hanging up": HANG_UP,
        "limited": (429, {"error": {"message": "slow down"}}, {"retry-after": "1"}),
        "unpaid": (429, {"error": {"code": "insufficient_quota", "message": "pay"}}),
    }
    site.model.script("", lambda _: responses.get(fault) or gate.hold(), ALWAYS)
    assert "Treichville" in site.ask(customer, "Où est le magasin ?")["text"]

    other = new_customer()
    assert (
        site.ask(other, f"Mon mortier est arrivé cassé, commande {other}")["outcome"] == "escalated"
    )
    assert not site.model.seen(other)
    gate.open()


@pytest.mark.parametrize(
    "response",
    [completion("ce n'est pas un litige"), completion('{"route": "other"}'), completion(), (200, {}), (200, b"<html>")],
    ids=["prose", "unknown route", "empty", "no choices", "html"],
)  # fmt: skip
def test_nonsense_never_reaches_the_customer(site, customer, response):
    site.model.refuse("magasin", *response, times=ALWAYS)
    assert "Treichville" in site.ask(customer, "Où est le magasin ?")["text"]


def test_a_passing_rate_limit_only_slows_the_answer(site, customer):
    site.model.refuse(in_letters(customer), 429, {"error": {"message": "slow down"}}, times=4)
    assert (
        site.ask(customer, f"echo {in_letters(customer)}")["text"] == f"echo {in_letters(customer)}"
    )


def test_a_rate_limit_slows_a_backlog_and_opens_no_ticket(site):
    """At two calls a second, the last turns wait well past the 6 s that a dead model is given."""
    allowed = {"at": 0.0}

    def limited(request):
        if time.monotonic() < allowed["at"]:
            return 429, {"error": {"message": "slow down"}}
        allowed["at"] = time.monotonic() + 0.5
        return site.model.respond(request)

    site.model.script("", limited, ALWAYS)
    customers = [new_customer() for _ in range(10)]
    for customer in customers:
        site.write(customer, f"echo {in_letters(customer)}")
    for customer in customers:
        conversation = site.settled(customer)
        assert conversation["messages"][-1]["text"] == f"echo {in_letters(customer)}"
        assert conversation["ticket"] is None


@pytest.mark.parametrize(("status", "holding"), [(404, ""), (400, "earlier_tickets")])
def test_a_model_that_keeps_refusing_raises_a_banner(site, customer, status, holding):
    desk = Desk(site, new_agent(site))
    desk.log_in()
    site.model.refuse(holding, *refusal("no", status), times=ALWAYS)
    assert "Treichville" in site.ask(customer, "Où est le magasin ?")["text"]
    until(lambda: f"HTTP {status}" in desk.get("/").text)
    assert f"It is down (HTTP {status})" in site.run("status").stdout
    assert f"fails (HTTP {status})" in site.run("doctor").stdout
    site.model.heal()
    until(lambda: f"HTTP {status}" not in desk.get("/").text)


def test_a_refusal_of_one_message_costs_no_other_its_model(site, customer):
    site.model.refuse("magasin svp", *refusal("filtered"), times=ALWAYS)
    assert "Treichville" in site.ask(customer, "Où est le magasin svp ?")["text"]
    assert site.ask(new_customer(), "echo autre")["text"] == "echo autre"
