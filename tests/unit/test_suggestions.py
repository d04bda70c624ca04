from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from teranga.domain.anonymity import anonymous
from teranga.domain.cells import as_text, as_typed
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


def exchange(*lines):
    """A line is `author: text`, and the bot's text is its outcome."""
    said = []
    for author, _, text in (line.partition(": ") for line in lines):
        outcome = text if author == "bot" else None
        about = {"kind": "text", "details": {}, "status": None, "route": None, "outcome": outcome}
        said.append(SimpleNamespace(author=author, text=text, **about))
    return reusable_exchange(said, [])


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


@given(st.text('a1 =-,\n@"é'))
def test_an_exported_cell_reads_back_as_it_was(text):
    assert as_typed(as_text(text)) == text
