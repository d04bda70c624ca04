"""OpenAI's models and other servers, each as it behaves."""

import json
from contextlib import closing
from functools import partial

import pytest
from langchain_core.messages import AIMessage, HumanMessage

from config.settings import Settings
from graphs import build_routing_graph
from graphs.context import Context
from graphs.fallback import Fallback
from graphs.local import Local
from graphs.markdown import plain_text
from teranga.app.assistant import hosted_model
from tests.rig.openai import OpenAI, completion, fault_in, refusal

ALWAYS = -1


@pytest.fixture
def server(monkeypatch):
    with closing(OpenAI()) as server:
        for name, value in server.settings.items():
            monkeypatch.setenv(name, value)
        yield server


@pytest.fixture
def ask(server, library):
    def ask(*messages, model="openai:small", context=None):
        hosted = hosted_model(Settings(model=model), library.current)
        graph = build_routing_graph(library=library, model=hosted)
        return graph.invoke({"messages": list(messages)}, context=context)["messages"][-1].text

    return ask


@pytest.mark.parametrize(
    ("model", "path", "effort"),
    [
        (None, "/v1/chat/completions", "none"),
        ("openai:gpt-4o-mini", "/v1/chat/completions", None),
        ("openai:llama3.2", "/v1/chat/completions", None),
        ("openai:gpt-6-astra", "/v1/responses", "low"),
    ],
)
def test_each_model_gets_the_api_and_the_effort_that_take_tools(server, ask, model, path, effort):
    assert ask("echo bonjour", model=model) == "echo bonjour"
    asked = [json.loads(request.body) for request in server.requests]
    assert [request.path for request in server.requests] == [path]
    assert {a.get("reasoning_effort") or a.get("reasoning", {}).get("effort") for a in asked} == {
        effort
    }


def test_roles_alternate_whoever_spoke_twice_or_first(server, ask):
    history = AIMessage("Un"), AIMessage("Deux"), HumanMessage("trois"), HumanMessage("echo quatre")
    assert ask(*history) == "echo quatre"
    assert [fault_in(request.json) for request in server.requests] == [None]


@pytest.mark.parametrize(
    "wrapping", ["<think>\n{ou non}\n</think>\n\n%s", "```json\n%s\n```", "Voici : %s Voilà."]
)
def test_json_is_read_whatever_stands_round_it(server, ask, wrapping):
    def wrapped(request):
        return completion(
            wrapping % server.complete(request)[1]["choices"][0]["message"]["content"]
        )

    server.script("", wrapped, ALWAYS)
    assert (ask("echo bonjour"), len(server.requests)) == ("echo bonjour", 1)


@pytest.mark.parametrize("said", ["Bjr madame !", "merci beaucoup", "je prends 2 louches"])
def test_a_step_that_code_is_sure_of_makes_no_call(server, with_fallback, said):
    state = with_fallback().invoke({"messages": [said]})
    assert (state["categorie"], server.requests) == ("simple", [])


@pytest.mark.parametrize("tool", ["order_status", "request_refund"])
def test_a_complaint_is_handed_over_though_the_model_begins_with_a_tool(server, ask, tool):
    server.refuse("", *completion(calls=[(tool, {"reason": "cassé"})]))
    context = Context(phone="+2250708091011")
    assert ask("Tout est cassé", context=context).startswith("Nous sommes désolés")


def says(server, answer, *moves):
    said = {"route": "simple", "answer": answer, "moves": moves}
    server.refuse("", *completion(json.dumps(said)))


def test_an_order_beside_a_question_for_a_tool_is_taken_in_two_calls(server, ask):
    server.refuse("", *completion(calls=[("order_status", {})]))
    says(server, "Elle est en route.", {"kind": "add", "products": ["v1"], "quantity": 2})
    said = ask("Ma commande ? Et 2 louches", context=Context(phone="+2250708091011"))
    assert ("2 × Louche" in said, "en route" in said, len(server.requests)) == (True, True, 2)


def test_a_price_is_given_once_and_a_refused_move_is_answered_after_all(server, ask):
    price = {"kind": "price", "products": ["v1"]}
    says(server, "La louche coûte 850 F. Fermé le dimanche.", price)
    said = ask("Combien la louche ? Et le dimanche ?")
    assert (said.count("850"), "Fermé le dimanche" in said) == (1, True)
    says(server, "Fermé le dimanche.", {"kind": "delivery", "text": "Zuénoula"})
    says(server, "")
    assert "transmets" in ask("Vous livrez à Zuénoula ? Et le dimanche ?")


@pytest.fixture
def with_fallback(server, library):
    hosted = hosted_model(Settings(model="openai:small"), library.current)
    model = Fallback(hosted, Local(library), 5, probe=list, may_spend=lambda: True, report=print)
    return partial(build_routing_graph, library=library, model=model)


def test_a_complaint_outlives_a_model_that_fails_after_a_tool_and_a_failed_search(
    server, with_fallback
):
    def broken(_):
        raise ConnectionError

    complaint = {"messages": ["Ma commande est arrivée cassée, c'est inadmissible"]}
    assert with_fallback(retriever=broken).invoke(complaint)["reason"] == "dispute"
    server.refuse("", *completion(calls=[("order_status", {})]))
    server.refuse("", *completion("?"), times=ALWAYS)
    context = Context(phone="+2250708091011")
    assert with_fallback().invoke(complaint, context=context)["reason"] == "dispute"


def test_thanks_does_not_stop_a_sale_and_anger_is_not_thanks(server, with_fallback):
    state = {"messages": []}
    for said in ("je prends 2 louches", "merci", "bonjour"):
        state = with_fallback().invoke(state | {"messages": [*state["messages"], said]})
    assert (state["reason"], state["talk"]["asks"], server.requests) == (None, "place", [])
    with_fallback().invoke({"messages": ["merci 😡"]})
    assert server.requests


def test_the_prompt_begins_the_same_for_every_message(server, ask):
    ask("Comment payer ?")
    ask("How do I pay for the order?")
    first, second = ((r.json["tools"], r.json["messages"][0]) for r in server.requests)
    assert first == second


def groq(request):
    if "tools" in request.json and "response_format" in request.json:
        return refusal("json mode cannot be combined with tool/function calling")
    return None


def gemini(request):
    if any("tool_calls" in message for message in request.json["messages"]):
        return refusal("Function call is missing a thought_signature")
    return None


def ollama(request):
    """A format keeps it from calling tools, and it ignores `tool_choice`."""
    if "tools" in request.json and "response_format" in request.json:
        return completion(json.dumps({"route": "simple", "answer": "", "sources": []}))
    if "tools" in request.json and b"En route" in request.body:
        return completion("Elle est en route.")
    return None


@pytest.mark.parametrize("habit", [groq, gemini, ollama])
def test_a_tool_is_used_on_a_server_that_takes_less_than_openai(server, ask, habit):
    def respond(request):
        answer = {"route": "simple", "answer": "Elle est en route.", "sources": []}
        if b"En route" not in request.body:
            usual = completion(calls=[("order_status", {})])
        elif "response_format" in request.json:
            usual = completion(json.dumps(answer))
        else:
            usual = completion(calls=[("Reply", answer)])
        status, body = habit(request) or usual
        return status, body | {"system_fingerprint": f"fp_{habit.__name__}"}

    server.script("", respond, ALWAYS)
    assert ask("Ma commande ?", context=Context(phone="+2250708091011")) == "Elle est en route."


@pytest.mark.parametrize(
    ("markdown", "plain"),
    [
        ("## Horaires\nOuvert **tous** les _jours_.", "Horaires\n\nOuvert tous les jours."),
        ("* Riz : `500 F`\n* Sel\n\n3. Trois", "- Riz : 500 F\n- Sel\n\n3. Trois"),
        ("Composez **#144*1*2#** ou *880*1*5#.", "Composez #144*1*2# ou *880*1*5#."),
        ("Tapis 2*3 m, à **850 F** ~~900 F~~", "Tapis 2*3 m, à 850 F"),
        ("[Le site](https://shop.example/a_b_c)", "Le site (https://shop.example/a_b_c)"),
        ("| Ville | Frais |\n|--|--|\n| Man | 900 |", "Ville : Frais\nMan : 900"),
        ("Moins de <5 kg & plus", "Moins de <5 kg & plus"),
    ],
)
def test_markdown_becomes_plain_text(markdown, plain):
    assert plain_text(markdown) == plain


@pytest.mark.parametrize("name", ["markdown", "strict-roles", "think-tags"])
def test_the_outside_cases(shared, server, ask, name):
    case = json.loads((shared / f"inputs/model/{name}.json").read_text())

    def respond(request):
        shape = {"route": "simple", "answer": case["answer"], "sources": []}
        fault = fault_in(request.json)
        return (
            refusal(fault)
            if fault
            else completion(case.get("before_each_content", "") + json.dumps(shape))
        )

    server.script("", respond, ALWAYS)
    said = ask(case["say"])
    assert all(part in said for part in case["must"])
    assert not any(part in said for part in case.get("must_not", []))
