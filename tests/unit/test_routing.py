import pytest
from langchain_core.messages import AIMessage, HumanMessage
from langgraph.checkpoint.memory import InMemorySaver

from graphs import build_nodes, build_routing_graph
from graphs.state import WINDOW


@pytest.fixture
def talk(library):
    graph = build_routing_graph(InMemorySaver(), library=library)

    def talk(text, thread="a"):
        said = {"messages": [{"role": "user", "content": text}]}
        return graph.invoke(said, {"configurable": {"thread_id": thread}})

    return talk


@pytest.mark.parametrize(
    ("text", "route", "outcome", "said"),
    [
        ("Bonjour, vous livrez à Korhogo ?", "simple", "answered", "4 200"),
        ("vs ouvrez a kel heure", "simple", "answered", "8h à 18h"),
        ("How much is the mortier?", "simple", "answered", "7 300"),
        ("Bonsoir", "simple", "answered", "Chez Adjoua"),
        ("Vous livrez à Bamako ?", "simple", "escalated", "6 h"),
        ("J'ai été livré un produit cassé !", "dispute", "escalated", "6 h"),
        ("My parcel arrived broken and I want my money back", "dispute", "escalated", "within 6 h"),
        ("Je veux parler à quelqu'un", "human", "escalated", "6 h"),
        ("Qui a gagné le match de football ?", "off_topic", "declined", "Chez Adjoua"),
        ("Comment payer ? " * 200, "simple", "escalated", "6 h"),
    ],
    ids=lambda value: value[:20],
)
def test_each_kind_of_message_takes_its_route(talk, text, route, outcome, said):
    state = talk(text)
    assert (state["categorie"], state["outcome"]) == (route, outcome)
    assert said in state["messages"][-1].content


def test_a_follow_up_is_read_in_its_own_thread_only(talk):
    talk("Bonjour, vous livrez à Korhogo ?")
    assert "4 200" not in talk("Et c'est à quel prix ?", thread="b")["messages"][-1].content
    assert "4 200" in talk("Et c'est à quel prix ?")["messages"][-1].content


def test_the_thread_and_the_log_do_not_grow(talk):
    first = talk("Comment payer ?")
    for _ in range(WINDOW):
        last = talk("Comment payer ?")
    assert last["logs"] == first["logs"]
    assert len(last["messages"]) == WINDOW + 2


def test_an_interrupted_escalation_resumes():
    graph = build_routing_graph(checkpointer=InMemorySaver(), interrupt_before=["escalader"])
    config = {"configurable": {"thread_id": "client-42"}}
    graph.invoke({"messages": [HumanMessage("Mon panier est arrivé cassé")]}, config)
    assert graph.get_state(config).next == ("escalader",)
    assert "24 h" in graph.invoke(None, config)["messages"][-1].content


def test_each_node_can_be_called_alone(library):
    nodes = build_nodes(library=library)
    state = {"messages": [AIMessage("Bonjour"), HumanMessage("Où est le magasin ?")]}
    assert nodes.classify(state)["categorie"] == "simple"
    assert "Treichville" in nodes.answer(state)["messages"][0].content
    assert nodes.escalate(state)["outcome"] == "escalated"
    assert nodes.decline(state)["outcome"] == "declined"
