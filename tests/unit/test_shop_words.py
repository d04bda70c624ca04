"""What customers say of a payment, and what staff say of a product or a day."""

from datetime import date

import pytest

from teranga.domain.days import days_in, last_day_in
from teranga.domain.profile import Profile
from teranga.sales import claims


@pytest.mark.parametrize(
    ("text", "is_claim", "says_more", "transaction"),
    [
        ("J'ai payé", True, False, None),
        ("c bon jai deja envoyé l'argent par wave, vous avez reçu ?", True, False, None),
        ("Fey naa", True, False, None),
        ("t_46hs5coowe", True, False, "T_46HS5COOWE"),
        ("Vous avez envoyé 4400F à Chez Adjoua. Nouveau solde 120F. ID: MP240115.1234.A12345.", True, False, "MP240115.1234.A12345"),
        ("paiement effectué, réf 4481920031", True, False, "4481920031"),
        ("j'ai payé mais je n'ai rien reçu", True, True, None),
        ("j'ai payé, vous livrez quand ?", True, True, None),
        ("je viens d'envoyer l'argent", True, False, None),
        ("mon mari a payé", True, False, None),
        ("j'ai payé, la calebasse est fendue", True, True, None),
        ("J'ai payé ID T_46HS5COOWE. Livrez à Daloa", True, True, "T_46HS5COOWE"),
        ("je n'ai pas encore payé", False, True, None),
        ("je vous dis quand j'ai payé", False, True, None),
        ("j'ai fait 2 commandes", False, True, None),
        ("paiement wave ok pour vous ?", False, False, None),
        ("prix marmite10L", False, True, None),
        ("Remboursez-moi sur mon numéro wave", False, True, None),
        ("je veux payer 3 mortiers", False, True, None),
        ("renvoyez le lien svp", False, False, None),
        ("0708091011", False, False, None),
    ],
)  # fmt: skip
def test_a_claim_is_told_from_other_words(text, is_claim, says_more, transaction):
    heard = claims.says_paid(text), claims.says_more(text), claims.transaction_in(text)
    assert heard == (is_claim, says_more, transaction)


@pytest.mark.parametrize(
    ("text", "days"),
    [
        ("Fermé demain", [(12, 30)]),
        ("fermé aujourd’hui et après-demain", [(12, 29), (12, 31)]),
        ("fermé de samedi à lundi", [(1, 2), (1, 4)]),
        ("fermé jusqu'au mardi 5/1", [(1, 5)]),
        ("fermé le 1er janvier 2027, de 9h à 12h", [(1, 1)]),
        ("ouvert 7/7, 1/2 prix le 31/2", []),
        ("fermé jusqu'au 20", [(1, 20)]),
    ],
)
def test_days_are_found(text, days):
    assert [(day.month, day.day) for _, day in days_in(text, date(2026, 12, 29))] == days


def test_a_length_gives_a_last_day():
    texts = (
        "fermé 3 jours",
        "fermé ce week-end",
        "fermé la semaine prochaine",
        "ouvert 7 jours sur 7",
    )
    assert [last_day_in(text, date(2026, 12, 29)).day for text in texts] == [31, 3, 10, 29]


def test_an_urgent_topic_needs_all_the_words_of_one_phrase():
    shop = Profile(urgent={"fuite de gaz, ça sent le gaz": "Fermez le robinet."})
    said = ("Ma bouteille de GAZ fuit !", "sa sent le gaz", "prix du gaz", "le seau fuit")
    assert [bool(shop.urgent_answer(text)) for text in said] == [True, True, False, False]
