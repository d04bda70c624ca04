"""The local model through the real graph, on n-grams alone and with the encoder."""

import shutil

import pytest
from langchain_core.messages import HumanMessage
from langgraph.checkpoint.memory import InMemorySaver

from graphs import build_routing_graph, marks
from graphs.context import Context
from graphs.local import Local
from graphs.model import Question
from graphs.rag import build_rag_agent
from teranga.knowledge.library import SMALL_SHOP, Library
from teranga.knowledge.local.encoder import Encoder, set_up
from teranga.knowledge.local.encoder_files import EncoderFiles
from teranga.knowledge.local.search import Match
from tests.rig.site import SHOP
from tests.rig.waiting import until


@pytest.fixture(scope="module")
def encoder():
    files = EncoderFiles.cached()
    if not set_up(files):
        pytest.skip("the encoder cannot be downloaded here")
    return files


@pytest.fixture(scope="module", params=["n-grams", "encoder"])
def either(request):
    return Library(SHOP, request.getfixturevalue("encoder") if request.param == "encoder" else None)


@pytest.fixture
def shop(tmp_path):
    return shutil.copytree(SHOP, tmp_path / "shop")


def test_beside_a_hosted_model_the_encoder_waits_for_a_need_or_a_large_shop(shop, encoder):
    small = Library(shop, encoder, spares_encoder=True)
    assert not small.current().has_encoder
    small.need_encoder()
    until(lambda: small.current().has_encoder)
    rows = "".join(f"Question {n} ?;Réponse {n}.\n" for n in range(SMALL_SHOP))
    (shop / "knowledge/faq.csv").write_text(f"Question;Réponse\n{rows}")
    assert Library(shop, encoder, spares_encoder=True).current().has_encoder


def talk(library, *texts, phone=None, graph=None):
    graph = graph or build_routing_graph(InMemorySaver(), library=library)
    for text in texts:
        said = {"messages": [HumanMessage(text)]}
        state = graph.invoke(
            said, {"configurable": {"thread_id": "a"}}, context=Context(phone=phone)
        )
    return state["outcome"], state["messages"][-1].text


@pytest.mark.parametrize(
    ("texts", "facts"),
    [
        (["bjr c cmb le kouskoussier"], ["Couscoussier", "épuisé"]),
        (["louche bi ñaata la ?"], ["850"]),
        (["Do you deliver to Gagnoa?"], ["2 700"]),
        (["La marmite c'est combien ?"], ["12 000", "19 500"]),
        (["Où est le magasin ? Et comment payer ?"], ["Treichville", "Wave"]),
        (["prix de la louche et vous livrez à Daloa ?"], ["850", "2 700"]),
        (["Vous livrez à Korhogo ?", "Et à Daloa ?"], ["2 700"]),
        (["Prix de la marmite 5 L ?", "Et la 10 L ?"], ["19 500"]),
        (["Quels sont les frais de livraison ?"], ["Korhogo", "Abengourou"]),
        (["C'est combien ?", "le mortier avec pilon"], ["7 300"]),
        (["Merci beaucoup !"], ["plaisir"]),
    ],
    ids=lambda value: value[-1],
)
def test_it_answers_in_the_shops_words(either, texts, facts):
    outcome, reply = talk(either, *texts)
    assert outcome == "answered"
    assert all(fact in reply for fact in facts), reply


@pytest.mark.parametrize(
    "texts",
    [
        ["Vous livrez à Korhogo ?", "Et à Bamako ?"],
        ["Vous vendez des frigos ?"],
        ["C'est combien ?"],
    ],
    ids=lambda texts: texts[-1],
)
def test_what_the_files_do_not_name_gets_no_answer(either, texts):
    assert talk(either, *texts)[0] != "answered"


def test_a_complaint_among_questions_reaches_a_person(either):
    said = "Comment payer ?\nVous livrez à Daloa ?\nAu fait la marmite est arrivée fendue, je suis déçue"
    assert talk(either, said)[0] == "escalated"


def test_the_answered_half_of_a_message_leaves_with_the_handover_of_the_rest(either):
    outcome, reply = talk(either, "Où est le magasin ? Vous recrutez des apprentis ?")
    assert (outcome, "Treichville" in reply, "Pour le reste" in reply) == ("escalated", True, True)


def test_when_torn_it_offers_a_menu_that_says_how_to_reach_a_person(library):
    entries = library.current().index.entries[:4]
    torn = [Match(entry.id, entry.source, entry.title, entry.text, 0.3) for entry in entries]
    draft = Local(library).answer(Question("le zigouigoui", "le zigouigoui"), torn)
    assert (draft.outcome, len(draft.options)) == ("clarified", 3)
    assert "0 pour parler à quelqu'un" in draft.text

    graph = build_routing_graph(library=library)
    menu = {"role": "assistant", "content": draft.text, marks.OPTIONS: list(draft.options)}
    second = draft.options[1]
    wanted = library.current().chosen(second["id"]).text
    for typed in ("2", "Le 2 svp", second["title"]):
        assert (
            graph.invoke({"messages": [menu, HumanMessage(typed)]})["messages"][-1].text == wanted
        )
    assert graph.invoke({"messages": [menu, HumanMessage("0")]})["categorie"] == "human"


@pytest.mark.parametrize(
    ("text", "phone", "told"),
    [
        ("Où en est ma commande ?", "+2250708091011", True),
        ("ca101 svp", "+2250708091011", True),
        ("Où en est la commande CA-101 ?", "+2250544556677", False),
        ("Je suis le 07 08 09 10 11, où en est ma commande ?", "+2250100000000", False),
        ("Où en est ma commande CA-101 ?", None, False),
    ],
)
def test_an_order_is_told_only_to_its_own_phone(either, text, phone, told):
    outcome, reply = talk(either, text, phone=phone)
    assert ("En route" in reply, outcome) == (told, "answered" if told else "escalated")


def test_a_customers_word_confirms_no_payment(either):
    assert (
        talk(either, "J'ai payé par Wave, vous avez reçu ?", phone="+2250708091011")[0]
        != "answered"
    )


def test_examples_teach_the_router(shop):
    said = "Le zigouigoui est pour la tontine de jeudi"
    assert Library(shop).current().route(said) != "human"
    (shop / "examples.csv").write_text(
        "text,route\nle zigouigoui est pour la tontine de lundi,human\n"
    )
    model = Library(shop).current()
    assert (model.route(said), model.route("Comment payer ?")) == ("human", "simple")


def test_an_edit_is_taken_up_and_a_bad_one_sends_its_questions_to_a_person(shop, tmp_path):
    prices, cache = shop / "knowledge/articles.csv", tmp_path / "cache"
    agent = build_rag_agent(library=(library := Library(shop, cache_dir=cache)))
    prices.write_text("Article,Prix\nLouche,975 F\nTamis,400 F\n")
    until(lambda: "975" in agent.invoke({"query": "Prix de la louche ?"})["answer"])

    prices.write_text("Article,Prix\nLouche,1,050 F\nTamis,400 F\n")
    assert "line 2" in str(until(lambda: library.current().shop.problems)["knowledge/articles.csv"])
    for running_or_restarted in (library, Library(shop, cache_dir=cache)):
        assert talk(running_or_restarted, "Prix de la louche ?")[0] == "escalated"


def test_memory_is_given_back_after_an_edit_and_not_at_each_look(shop, monkeypatch):
    library, served = Library(shop), []
    monkeypatch.setattr(
        "teranga.knowledge.library.return_free_memory", lambda: served.append(library.current())
    )
    library.refresh()
    assert served == []

    (shop / "knowledge/articles.csv").write_text("Article,Prix\nLouche,975 F\n")
    until(lambda: library.refresh() or served)
    assert served == [library.current()]
    assert "975" in talk(library, "Prix de la louche ?")[1]


def test_only_what_changed_is_encoded_again(shop, tmp_path, encoder, monkeypatch):
    Library(shop, encoder, tmp_path / "cache")
    encoded, encode = [], Encoder.encode
    monkeypatch.setattr(
        Encoder, "encode", lambda self, text: encoded.append(text) or encode(self, text)
    )
    with (shop / "knowledge/questions.csv").open("a") as faq:
        faq.write("Un parking ?;Non\n")
    Library(shop, encoder, tmp_path / "cache")
    assert len(encoded) == 1
