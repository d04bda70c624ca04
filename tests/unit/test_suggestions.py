from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teranga.domain.anonymity import anonymous
from teranga.domain.cells import as_text, as_typed
from teranga.domain.leftovers import leftovers, still_left
from teranga.review.exchange import reusable_exchange


@pytest.mark.parametrize(
    ("written", "kept"),
    [
        ("Je m'appelle Binta Sow, vous livrez à Kolda ?", "Vous livrez à Kolda ?"),
        ("Oui Madame Diallo, c'est possible.", "Oui, c'est possible."),
        ("C'est prêt lundi, koffi.", "C'est prêt lundi."),
        ("C'est gratuit, appelez le +225 07 08 09 10 11.", "C'est gratuit."),
        ("Oui. Écrivez à a.b@shop.example", "Oui."),
        ("Pour votre commande CMD-2041, la couture prend 3 jours.", "La couture prend 3 jours."),
        ("La commande n° 88213 se retire au magasin.", "La commande se retire au magasin."),
    ],
)
def test_names_phones_and_order_numbers_are_taken_out(written, kept):
    assert anonymous(written, ["Koffi Yao"]) == kept


@pytest.mark.parametrize(
    "written",
    [
        "Entre 12 000 - 15 000 F selon la taille 42.",
        "Non, Orange Money.",
        "Oui, Touba, Mbacké et Diourbel.",
        "Oui, livraison gratuite à Abidjan.",
        "Oui fermé le 06.06.2027, on rouvre lundi.",
        "C'est Treichville, avenue 16.",
        "Le groupe coûte 12 500 000 FCFA.",
        "Minimum de commande 5000 F, livré à Saint-Louis le 12/03/2027.",
    ],
)
def test_prices_sizes_places_and_dates_stay(written):
    assert anonymous(written, ["Ali Livraison Abidjan"], by_customer=False) == written


def found_in(*lines):
    """A line is `author: text`, and the bot's text is its outcome."""
    said = []
    for author, _, text in (line.partition(": ") for line in lines):
        outcome = text if author == "bot" else None
        about = {"kind": "text", "details": {}, "status": None, "route": None, "outcome": outcome}
        said.append(SimpleNamespace(author=author, text=text, **about))
    return reusable_exchange(said, [])


def exchange(*lines):
    found = found_in(*lines)
    return found and (found.question, found.answer)


def test_the_question_is_the_one_that_the_bot_missed_and_the_answer_has_no_small_talk():
    assert exchange(
        "customer: Vous ouvrez quand ?",
        "bot: answered",
        "customer: Vous louez des bâches ? Je veux parler à un conseiller",
        "bot: escalated",
        "agent: Bonjour ! Un instant.",
        "agent: Oui, 5 000 F la journée. Autre chose ?",
        "customer: merci",
        "agent: Bonne journée",
    ) == ("Vous louez des bâches ?", "Oui, 5 000 F la journée.")


def test_a_question_whose_answer_sent_the_customer_to_a_person_counts_as_missed():
    assert exchange(
        "customer: Vous louez des bâches ?",
        "bot: answered",
        "customer: Non, passez-moi quelqu'un",
        "bot: escalated",
        "agent: Oui, 5 000 F la journée.",
    ) == ("Vous louez des bâches ?", "Oui, 5 000 F la journée.")


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("Où est mon colis ?", "Il arrive demain."),
        ("Vous faites un prix ?", "Pour toi je le laisse à 6000."),
        ("Vous louez des bâches ?", "Waalekum salam. Merci de nous avoir contactés."),
        ("Vous faites une remise ?", "Exceptionnellement, 10 %."),
        ("Je veux parler à quelqu'un", "Le magasin ferme à 18 h."),
        ("Vous louez des bâches ?", "Je vérifie."),
        ("Vous louez des bâches ?", "Un instant svp, je vérifie le stock et je reviens vers vous."),
        ("Vous louez des bâches ?", "Merci pour votre patience. Je vais me renseigner."),
    ],
)
def test_what_holds_for_one_customer_or_answers_nothing_is_not_proposed(question, answer):
    assert exchange(f"customer: {question}", "bot: escalated", f"agent: {answer}") is None


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("C mme kouassi vous livrez à Saly ?", "Oui mme kouassi on livre à Saly."),
        (
            "Je suis Aminata Traoré de Yopougon, vous livrez à Saly ?",
            "Oui Aminata on livre à Saly.",
        ),
        ("Vous livrez à Saly ?", "Désolée pour l'attente, oui on livre à Saly."),
        ("Vous livrez à Saly ?", "Avec plaisir, oui on livre à Saly."),
        ("Vous livrez à Saly ?", "Oui on livre à Saly, vous êtes dans quel quartier ?"),
        ("Vous livrez à Saly ? je veux parler à quelqu'un", "Oui on livre à Saly."),
    ],
)
def test_only_the_question_and_its_answer_are_kept(question, answer):
    found = exchange(f"customer: {question}", "bot: escalated", f"agent: {answer}")
    assert found == ("Vous livrez à Saly ?", "Oui on livre à Saly.")


def test_how_to_do_something_with_ones_order_holds_for_anyone():
    question = "Je peux payer ma commande en deux fois ?"
    assert exchange(f"customer: {question}", "bot: escalated", "agent: Oui.") == (question, "Oui.")


@pytest.mark.parametrize(
    "answer",
    [
        "Oui. Merci de verser 50 % à la commande.",
        "Merci d'apporter votre reçu.",
        "Je demande un acompte de moitié.",
        "Je vous rappelle que le retrait est gratuit.",
        "Patientez 48 h avant de laver.",
        "Je vérifie chaque article avant l'envoi.",
        "Désolé pour le retard la livraison prend 3 jours.",
        "Oui. Pouvez-vous verser 50 % ?",
        "Thanks for paying half upfront.",
    ],
)
def test_an_answer_that_opens_like_a_courtesy_is_kept_whole(answer):
    found = found_in("customer: Vous louez des bâches ?", "bot: escalated", f"agent: {answer}")
    assert (found.answer, found.cuts) == (answer, [])


def test_each_cut_is_listed_and_a_phone_takes_no_terms_with_it():
    found = found_in(
        "customer: Vous louez des bâches ?",
        "bot: escalated",
        "agent: Bonjour Mme Sow ! Oui. Merci de verser 50 % au 77 123 45 67. C'est prêt lundi.",
    )
    assert found.answer == "Oui. Merci de verser 50 %. C'est prêt lundi."
    assert found.cuts == ["Bonjour Mme Sow", "au 77 123 45 67"]


@pytest.mark.parametrize(
    ("text", "left"),
    [
        ("Oui, comme pour Nogaye Wade, villa 12.", ["Nogaye Wade", "villa 12"]),
        ("Fatou passera, demandez à moussa.", ["Fatou", "moussa"]),
        ("Remettez-le à Gnilane.", ["Gnilane"]),
        ("C'est chez les MENDY.", ["MENDY"]),
        ("Le code du portail est 2500.", ["2500"]),
        ("Tapez 4521 pour entrer, puis sonnez au B12.", ["4521", "B12"]),
        ("On passe au 42.", ["42"]),
        ("Oui, mais vous nous devez 15 000 F.", ["mais vous nous devez 15 000 F"]),
        ("Il vous reste 3000 F à payer.", ["Il vous reste 3000 F à payer"]),
        ("You still owe 20 euros.", ["You still owe 20 euros"]),
    ],
)
def test_a_name_a_bare_number_or_a_debt_is_a_leftover(text, left):
    assert leftovers(text) == left


@pytest.mark.parametrize(
    "text",
    [
        "Oui, la gravure coûte 1 500 F et prend 2 à 3 jours.",
        "Entre 12 000 et 15 000 FCFA selon la taille, 1250F les 500g.",
        "C'est 2500, ou 4 000 les deux. Merci de verser 50 %.",
        "On livre à Ndioum en 48h, et à Saint-Louis le 12/03/2027.",
        "Ouvert de 9h à 18h30, sauf le 15 août 2027.",
        "Par Wave ou Orange Money. Vous devez payer avant l'envoi.",
        "Le Thioup existe en XL, tailles 38, du 36 au 45, par lot de 6 verres.",
        "Yes, we deliver to Tamale on Monday for 20 euros. I can send 3 samples.",
        "Tarifs :\n- Petite : 1 500 F\n- Grande : 2 000 F",
    ],
)
def test_a_plain_answer_has_no_leftover(text):
    assert leftovers(text) == []


def test_an_edit_is_asked_only_about_what_it_kept():
    before = ["Nogaye Wade", "villa 12"]
    assert still_left(before, "C'est 12 000 F, au 77 123 45 67, chez Tissus Express.") == []
    assert still_left(before, "Nogaye est à la maison 12.") == ["Nogaye", "maison 12"]


@given(st.text("aB1 0,.:'-hé\n\u00a0½"))
def test_any_text_can_be_checked(text):
    assert all(leftovers(text))


@given(st.text('a1 =-,\n@"é'))
def test_an_exported_cell_reads_back_as_it_was(text):
    assert as_typed(as_text(text)) == text
