"""Reading orders and questions on the catalogue, through the real graph."""

import pytest
from langgraph.checkpoint.memory import InMemorySaver

from graphs import build_routing_graph, marks
from graphs.context import Context
from teranga.cli.evaluation import conversations
from teranga.cli.evaluation.playing import read_cases
from teranga.domain.lessons import Lesson
from teranga.knowledge.library import Library
from teranga.knowledge.watched import write_whole
from tests.rig.site import ROOT

PRICES = """\
Rayon;Article;Format;Prix;Prix gros (dès 10);Stock;Prix d'achat
Céréales;Riz parfumé;25 kg;14 500;14 000;37;11 111
Céréales;Riz parfumé;50 kg;28 000;;12;22 222
Céréales;Mil;;600;;0;333
Céréales;Fonio;;1 300;;3;999
Entretien;Savon Madar;;350;;500;222
Bijoux;Collier en perles;;4 000;;2;2 121
Frais;Gigot;le kg;5 500;;40;4 444
Frais;Pastels;plateau de 25;3 000;;40;1 111
Frais;Pastels;plateau de 50;5 500;;40;1 111
Divers;Clé Kioxia;32 Go;4 000;;40;1 111
Divers;Clé Kioxia;64 Go;6 000;;40;1 111
Divers;Étui pour clé Kioxia;;500;;40;111
"""
TERMS = """\
| Quartier | Frais |
|-|-|
| Akpakpa | 800 F |
| Calavi | 1 500 F |

Livraison gratuite à partir de 50 000 F d'achat. Commande minimum : 1 000 F.
"""


def shop_in(folder, prices=PRICES, profile="", lessons=()):
    write_whole(folder / "knowledge/prix.csv", prices.encode())
    write_whole(folder / "knowledge/livraison.md", TERMS.encode())
    write_whole(folder / "shop.toml", f'country = "BJ"\n{profile}'.encode())
    taught = [
        Lesson(n, None, kind, "accepted", question, answer, None, "awa", 0)
        for n, (kind, question, answer) in enumerate(lessons)
    ]
    return Library(folder, lessons=lambda: taught)


@pytest.fixture(scope="module")
def grocer(tmp_path_factory):
    return shop_in(tmp_path_factory.mktemp("grocer"))


def talk(library, *texts, **context):
    graph = build_routing_graph(InMemorySaver(), library=library)
    for text in texts:
        config = {"configurable": {"thread_id": "a"}}
        state = graph.invoke({"messages": [text]}, config, context=Context(**context))
    lines = (state.get("basket") or {}).get("lines", [])
    return state | {
        "reply": state["messages"][-1].text,
        "asks": marks.talk(state["messages"][-1:]).asks,
        "lines": {line["name"]: line["quantity"] for line in lines},
    }


@pytest.mark.parametrize(
    ("texts", "lines"),
    [
        (["2 sacs de riz de 25 kg et trois savons"], {"Riz parfumé 25 kg": 2, "Savon Madar": 3}),
        (["je veux 2x fonio", "et 4 madar"], {"Fonio": 2, "Savon Madar": 4}),
        (["dama bëgg ñaari savon"], {"Savon Madar": 2}),
        (["I would like twelve savon madar"], {"Savon Madar": 12}),
        (["envoyez moi 6 savon madarr"], {"Savon Madar": 6}),
        (["c combien le savon", "j'en prends 3"], {"Savon Madar": 3}),
        (["je veux 1 sac de riz", "le 50"], {"Riz parfumé 50 kg": 1}),
        (["je veux 5 savons", "finalement 8"], {"Savon Madar": 8}),
        (["je veux 5 savons et 1 fonio", "enlevez le fonio"], {"Savon Madar": 5}),
        (["je veux 1 kilo et demi de gigot"], {"Gigot le kg": 1.5}),
        (["je veux 500 g de gigot"], {"Gigot le kg": 0.5}),
        (["prix du gigot", "un kilo"], {"Gigot le kg": 1}),
        (["je veux du fonio", "un seul"], {"Fonio": 1}),
        (["je veux 2 savons", "pas de fonio"], {"Savon Madar": 2}),
        (["je veux 2 savons", "ah non, changez en fonio"], {"Fonio": 2}),
        (["je veux 100 pastels"], {"Pastels plateau de 50": 2}),
        (["prix pastels", "je prends le petit plateau"], {"Pastels plateau de 25": 1}),
        (["je veux 2 kioxia", "64"], {"Clé Kioxia 64 Go": 2}),
        (["prix kioxia", "je prends les deux"], {"Clé Kioxia 32 Go": 1, "Clé Kioxia 64 Go": 1}),
        (["prix kioxia", "je prends la moins chère", "1"], {"Clé Kioxia 32 Go": 1}),
        (["savon et fonio, 2 de chaque"], {"Savon Madar": 2, "Fonio": 2}),
        (["prix fonio", "je le prends avec 2 savons"], {"Fonio": 1, "Savon Madar": 2}),
        (["je veux 2 savons", "annule le savon, je prends 1 fonio"], {"Fonio": 1}),
        (["je veux 2 savons", "remplacez le savon par du fonio"], {"Fonio": 2}),
        (["je veux 5 savons à Calavi", "pardon c'est 8"], {"Savon Madar": 8}),
        (["vous avez du fonio ?"], {}),
        (["ça fait combien 2 savons ?"], {}),
    ],
    ids=lambda value: value[-1] if isinstance(value, list) else "",
)
def test_an_order_is_read_as_people_type_it(grocer, texts, lines):
    assert talk(grocer, *texts)["lines"] == lines


@pytest.mark.parametrize(
    ("texts", "said", "unsaid"),
    [
        (["prix du riz"], ["14 500", "28 000"], ["37", "11 111"]),
        (["prix du riz 25 kg", "et en 50 kg ?"], ["28 000"], ["14 500"]),
        (["vous avez du mil ?"], ["rupture", "Fonio"], []),
        (["prix du collier en or"], ["n'avons pas"], ["4 000"]),
        (["vous avez quoi comme céréales ?"], ["Riz", "Fonio"], ["Savon"]),
        (["ça fait combien 10 riz 25kg livrés à Calavi ?"], ["140 000", "gratuite"], ["1 500"]),
        (["prix du fonio", "Bonjour"], [], ["1 300"]),
        (["je veux 2 savons", "Akpakpa"], ["1 000 F d'achat"], ["confirme"]),
        (["je veux 1,5 savon"], ["quantité entière"], []),
        (["je veux 5 savons à Calavi", "plus à Calavi, à Akpakpa"], ["800 F"], []),
        (["vos pastels étaient trop bons"], ["disposition"], ["équipe"]),
        (["je veux 4 fonio"], ["pas autant"], [" 3 ", "3."]),
        (["je veux 5 savons bien emballés", "retrait"], ["emballés"], []),
    ],
    ids=lambda value: value[-1] if value else "",
)
def test_it_answers_as_a_shopkeeper_would(grocer, texts, said, unsaid):
    reply = talk(grocer, *texts)["reply"]
    assert all(fact in reply for fact in said), reply
    assert not any(fact in reply for fact in unsaid), reply


@pytest.mark.parametrize("quantity", ["0", "-3", "1000000", "2,5"])
def test_a_senseless_quantity_gets_a_plain_sentence(grocer, quantity):
    state = talk(grocer, f"je veux {quantity} savons")
    assert (state["lines"], state["asks"]) == ({}, "quantity")
    assert "de 1 à 2000" in state["reply"]


def test_a_channel_with_no_phone_is_asked_for_one(grocer):
    texts = ["je veux 5 savons", "retrait", "c'est le 01 97 00 00 01", "oui"]
    assert talk(grocer, *texts[:2], needs_phone=True)["asks"] == "phone"
    assert talk(grocer, *texts, needs_phone=True)["sale"]["basket"]["phone"] == "+2290197000001"


def test_a_shop_that_takes_no_orders_hands_each_wish_to_a_person(tmp_path):
    state = talk(shop_in(tmp_path, profile="take_orders = false"), "je veux 5 savons")
    assert (state["outcome"], state["reason"], state["sale"]) == ("escalated", "order", None)


ROW = "Article : Fonio\nPrix : 1 100\nStock : 12"


@pytest.mark.parametrize(
    ("lesson", "asked", "said", "unsaid"),
    [
        (("faq", "Le fonio est à combien ?", "Il est à 1 100 F."), "Le fonio est à combien ?", "1 300", "1 100"),
        (("faq", "Vous avez du podgi ?", "Oui, le fonio est à 1 100 F."), "vous avez du podgi", "1 300", "1 100"),
        (("faq", "Livraison à Calavi ?", "C'est 1 000 F."), "Livraison à Calavi ?", "1 500", "1 000"),
        (("faq", "Vous faites un paquet cadeau ?", "Oui, pour 250 F."), "Vous faites un paquet cadeau ?", "250", "équipe"),
        (("phrasing", "la petite graine blanche", ROW), "la petite graine blanche", "1 300", "1 100"),
        (("wrong", "Quel est le prix du fonio ?", "Fonio : 1 300 F."), "c combien le fonio", "équipe", "1 300"),
        (("wrong", "Quel est le prix du fonio ?", ROW), "prix du fonio", "1 300", "équipe"),
        (("wrong", "prix du madar", "Savon Madar : 300 F."), "prix du madar", "équipe", "350"),
    ],
)  # fmt: skip
def test_a_lesson_follows_its_product_and_never_beats_the_files_price(
    tmp_path, lesson, asked, said, unsaid
):
    reply = talk(shop_in(tmp_path, lessons=[lesson]), asked)["reply"]
    assert (said in reply, unsaid in reply) == (True, False), reply


def test_a_no_holds_for_its_own_subject_and_a_right_answer_replaces_a_wrong_one(tmp_path):
    lessons = [
        ("faq", "Vos biscuits contiennent de la gélatine ?", "Non, jamais."),
        ("wrong", "Quel est le prix du fonio ?", "Fonio : 1 300 F."),
        ("faq", "Quel est le prix du fonio ?", "Le fonio se vend sur commande."),
    ]
    shop = shop_in(tmp_path, lessons=lessons)
    assert talk(shop, "vos biscuits contiennent de la gelatine svp")["reply"] == "Non, jamais."
    assert talk(shop, "Vos biscuits contiennent du beurre ?")["outcome"] == "escalated"
    assert talk(shop, "prix du fonio")["reply"] == "Le fonio se vend sur commande."


@pytest.mark.parametrize(
    "name", ["maquis", "mode", "quincaillerie", "telephonie", "patisserie", "beaute"]
)
def test_the_practice_shops_sell_no_worse(name):
    """They were read while tuning, so this is no figure to quote."""
    folder = ROOT / "tests/shops" / name
    graph = build_routing_graph(library=Library(folder))
    scripts = read_cases(folder / "conversations.jsonl", conversations.Script)
    figures = conversations.report([conversations.play(graph, script) for script in scripts])
    assert figures["sold"] >= 85
    assert figures["wrong_orders"] <= 4


def test_each_outside_file_gives_what_it_must(shared):
    for folder in sorted((shared / "inputs/files").iterdir()):
        graph = build_routing_graph(library=Library(folder))
        for n, turn in enumerate(read_cases(folder / "cases.jsonl", conversations.Turn)):
            state = graph.invoke(
                {"messages": [turn.say]}, context=Context(phone=f"+22177800000{n}")
            )
            assert turn.is_met_by(state["messages"][-1].text), (folder.name, turn.say)


def test_a_complaint_that_counts_a_product_is_not_a_purchase(grocer):
    state = talk(grocer, "2 savons sur 3 étaient vides")
    assert (state["reason"], state["lines"]) == ("dispute", {})


@pytest.mark.parametrize(
    "text",
    [
        "Vous avez le Nokia 230 ?",
        "nokia c32 c combien",
        "prix de la clé Kioxia 512 Go",
        "combien coûte le clavier d'un Nokia 105 ?",
    ],
)
def test_another_model_or_a_part_is_not_sold_as_its_neighbour(tmp_path, text):
    phones = "Divers;Nokia 105;4 Go;9 000;;5;1\nDivers;Nokia 110;4 Go;12 000;;5;1\n"
    reply = talk(shop_in(tmp_path, PRICES + phones), text)["reply"]
    assert not any(price in reply for price in ("9 000", "12 000", "4 000", "6 000"))


def test_a_table_is_read_by_its_cells_where_its_header_is_unusual(tmp_path):
    prices = "Article;Détail;Prix;En rayon\nCraie;boîte de 50;900;oui\nGomme;;100;en rupture\n"
    fees = "Secteur;Localités;Petit colis (F CFA);Prix gros colis\nC;Cocotomey;700;2500\n"
    write_whole(tmp_path / "knowledge/frais.csv", fees.encode())
    catalogue = shop_in(tmp_path, prices).current().shop.catalogue
    sold = [(variant.name, variant.available) for variant in catalogue.variants]
    assert sold == [("Craie boîte de 50", True), ("Gomme", False)]
    assert "C" not in catalogue.by_place
    assert catalogue.by_place["Cocotomey"].fee is None  # a person says which applies


@pytest.mark.parametrize(
    ("said", "asks"),
    [("2 savons Madar et une photo svp", "place"), ("montrez moi un savon Madar", "quantity")],
)
def test_a_wish_to_see_does_not_hide_an_order(tmp_path, said, asks):
    shop_in(tmp_path)
    state = build_routing_graph(library=Library(tmp_path)).invoke({"messages": [said]})
    assert state["talk"]["asks"] == asks
