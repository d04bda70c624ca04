import pytest

from graphs.verifier import unsupported

EVIDENCE = [
    "Article : Riz 500 g\nPrix FCFA : 12 500\nDélai : 3 jours",
    "Wave au 77 010 20 30, de 9h à 18h30. Voir https://boutique.example/prix. Fermé le 25/12/2026.",
]


@pytest.mark.parametrize(
    "draft",
    [
        "Le riz de 500 g coûte 12500 F, livré en 3 jours.",
        "It is 12,500 FCFA.",
        "C'est 12.500F pour 1 sac.",
        "Payez au +221 77 010 20 30 ou au 770102030.",
        "Ouvert de 9h00 à 18:30, fermé le 25 décembre.",
        "Closed on December 25, 2026. See boutique.example/prix",
    ],
)
def test_a_fact_passes_in_any_spelling(draft):
    assert unsupported(draft, EVIDENCE) == []


@pytest.mark.parametrize(
    "draft",
    [
        "2 500 F", "500 F", "25 000", "3 F", "12,50 €", "douze mille francs", "13k", "77 010 20 31",
        "le 26/12", "le 25 janvier", "le 25/12/2027", "à 19h", "en 2 jours", "remise de 10 %",
        "https://boutique.example.evil.example/prix", "boutique.example/promo", "vente@autre.example",
        "Votre paiement a bien été reçu.", "We have received your payment.",
        "Je transmets à l'équipe.", "Quelqu'un vous recontactera.",
    ],
)  # fmt: skip
def test_what_the_evidence_does_not_say_is_caught(draft):
    assert unsupported(draft, EVIDENCE)


def test_only_a_lookup_confirms_a_payment():
    assert unsupported("Votre paiement a bien été reçu.", EVIDENCE, looked_up=True) == []
