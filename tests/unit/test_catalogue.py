"""Price lists as shops have them: the right prices, and nothing private."""

import io
from datetime import date

import pytest
from openpyxl import Workbook
from openpyxl.styles import Font

from teranga.domain.catalogue import Variant, Zone
from teranga.domain.money import Currency
from teranga.domain.profile import Profile
from teranga.domain.quoting import Quoting
from teranga.knowledge.catalogue import assemble
from teranga.knowledge.reading import read_file
from teranga.knowledge.reading.findings import Notice, Source


def read(name, data, **roles):
    data = data.encode() if isinstance(data, str) else data
    return read_file(Source(name, today=date(2026, 12, 29), roles=roles), data)


def prices(findings):
    return {found.name: found.price for found in findings if isinstance(found, Variant)}


def saved(book):
    book.save(file := io.BytesIO())
    return file.getvalue()


def workbook(*rows):
    book = Workbook()
    for row in rows:
        book.active.append(row)
    return book


@pytest.mark.parametrize("typed", ["1750", "1.750", "1,750", "1 750 F", "1750.0", "1 750 FCFA"])
def test_a_price_reads_the_same_however_it_is_typed(typed):
    assert prices(read("a.csv", f"Article;Prix\nThé;{typed}\n")) == {"Thé": 1750}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Article;S;M\nPolo;4000;4500\n"),
        ("a.csv", "Article;Taille;Prix\nPolo;S;4000\n;M;4500\n"),
        ("a.txt", "Polo S : 4 000 F\nPolo M : 4 500 F\n"),
        (
            "a.html",
            "<table><tr><th>Article<th>Prix<tr><td>Polo S<td>4000<tr><td>Polo M<td>4500</table>",
        ),
    ],
)
def test_sizes_are_kept_whatever_the_layout(name, text):
    assert prices(read(name, text)) == {"Polo S": 4000, "Polo M": 4500}


def test_a_sheet_may_hold_two_tables_and_a_brand_called_total():
    rows = [
        ["Gaz", "Prix"],
        ["Total", 3100],
        ["Oryx", 3000],
        [],
        ["Quartier", "Frais"],
        ["Bè", 500],
    ]
    found = read("a.xlsx", saved(workbook(["Marque", "Prix"], *rows[1:])))
    assert prices(found) == {"Total": 3100, "Oryx": 3000}
    assert [(z.places, z.fee) for z in found if isinstance(z, Zone)] == [(("Bè",), 500)]


def test_what_is_hidden_struck_out_or_private_is_nowhere():
    book = workbook(
        ["Article", "Prix", "Prix d'achat", "Fournisseur", "Plancher"],
        ["Thé", 900, 611, "Sodiko", 777],
        ["Secret", 4321],
        ["Retiré", 5432],
    )
    book.active.column_dimensions["E"].hidden = book.active.row_dimensions[3].hidden = True
    for cell in book.active[4]:
        cell.font = Font(strike=True)
    found = read("a.xlsx", saved(book))
    assert prices(found) == {"Thé": 900}
    assert not any(secret in repr(found) for secret in ("611", "Sodiko", "777", "4321", "5432"))


def test_the_owner_overrules_a_columns_role():
    table = "Article;Prix;Origine\nThé;900;Chez Moussa\n"
    [guessed], [told] = (
        [f for f in read("a.csv", table, **roles) if isinstance(f, Variant)]
        for roles in ({}, {"Origine": "private"})
    )
    assert "Moussa" in Quoting(Profile()).offer(guessed)
    assert "Moussa" not in repr(told)


def test_an_id_survives_a_new_price_and_stock():
    lists = (
        f"Article;Prix;Stock\nThé;{price};{stock}\n" for price, stock in ((900, 12), (950, 11))
    )
    assert len({f.id for text in lists for f in read("a.csv", text) if isinstance(f, Variant)}) == 1


def test_two_prices_for_one_product_are_named_and_neither_is_quoted():
    found = [*read("a.csv", "Article;Prix\nThé;900\n"), *read("b.csv", "Article;Prix\nthé;950\n")]
    catalogue, [notice] = assemble(found, Currency("XOF"))
    assert [variant.price for variant in catalogue.variants] == [None]
    assert (notice.source, "a.csv" in str(notice.cause)) == ("b.csv", True)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "Nom;Téléphone;Dette\nAwa Sow;77 123 45 67;5000\n"),
        ("a.txt", "12/03/2026, 10:02 - Awa: bonjour\n12/03/2026, 10:03 - Boutique: oui ?\n"),
    ],
)
def test_customers_data_is_held_back_and_named(name, text):
    found = read(name, text)
    assert any(isinstance(finding, Notice) for finding in found)
    assert "Awa" not in repr(found)


def fees(name, text):
    zones = assemble(read(name, text), Currency("XOF"))[0].by_place
    return {place: zone.fee for place, zone in zones.items()}


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("livraison.txt", "Tokoin, Cité 2000 : 500F\nAgoè : 1000F\nLe retrait est gratuit."),
        ("livraison.txt", "Tokoin, Cité 2000 500\nAgoè 1000"),
        ("a.txt", "🛵 *LIVRAISON*\n500 F → Tokoin, Cité 2000\n1.000 F → Agoè (le jour même)"),
        ("a.md", "# Livraison\n- Zone 1 (500 F) : Tokoin et Cité 2000\n- Zone 2 (1000 F) : Agoè"),
        ("a.md", "# Livraison\n## Zone A (500 F)\n- Tokoin\n- Cité 2000\n## Zone B (1000 F)\nAgoè"),
        ("Livraison moto.txt", "ZONE 1 : 500 F\nTokoin, Cité 2000\n\nZONE 2 : 1000 F\nAgoè"),
        ("zones.txt", "LIVRAISON\n\nCENTRE\nTokoin / Cité 2000 ... 500 F\n\nNORD\nAgoè ... 1000 F"),
        ("a.csv", "Commune;Quartiers;Frais\nTokoin;Cité 2000;500\nAgoè;;1000\n"),
        ("a.csv", "Question;Réponse\nVous livrez ?;Oui. Tokoin, Cité 2000 : 500 F. Agoè : 1000 F."),
        ("a.txt", "Nous livrons. C'est 500 F à Tokoin et Cité 2000, et 1 000 F pour Agoè."),
    ],
)
def test_fees_are_read_whatever_the_layout(name, text):
    assert fees(name, text) == {"Tokoin": 500, "Cité 2000": 500, "Agoè": 1000}


@pytest.mark.parametrize(
    "text",
    [
        "Nous livrons à Lomé : 500 F, à Kara : 3 000 F, et 2 000 F de plus la nuit.",
        "# Livraison\nLe supplément pour un étage est de 500 F.\n\nAppelez le 90 11 22 50.",
        "# Livraison\nLivraison gratuite à partir de 20 000 F.",
    ],
)
def test_a_sentence_that_says_more_than_a_fee_makes_no_zone(text):
    assert fees("a.md", text) == {}


@pytest.mark.parametrize(
    ("text", "found"),
    [
        (
            "🍰 GÂTEAUX\n\n*Moka*\n- 6 parts : 9.000 F\n- Grand : 14.000 F",
            {"Moka 6 parts": 9000, "Moka grand": 14000},
        ),
        (
            "Beignet ..... 100 F la pièce, 1.100 F la douzaine",
            {"Beignet la pièce": 100, "Beignet la douzaine": 1100},
        ),
        (
            "*MOUTON* (prix au kilo)\nGigot 5500f\nCôtes 5000f (épuisé)\nFoie 4000f",
            {"Gigot au kilo": 5500, "Côtes au kilo": 5000, "Foie au kilo": 4000},
        ),
        ("Gigot 5 500 F/kg\nMerguez 3 000 F le kg", {"Gigot le kg": 5500, "Merguez le kg": 3000}),
        ("Eau 1,5 L - 400 F\nSac 100 kg - 900 F", {"Eau 1,5 L": 400, "Sac 100 kg": 900}),
    ],
)
def test_a_typed_list_keeps_titles_sizes_and_units(text, found):
    assert prices(read("a.txt", text)) == found


def test_a_title_that_says_sold_out_holds_for_its_sizes():
    found = read("a.txt", "*Moka* (épuisé)\n- 6 parts : 9.000 F\n- 8 parts : 11.000 F")
    assert [(v.name, v.available) for v in found] == [
        ("Moka 6 parts", False),
        ("Moka 8 parts", False),
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "Verre : 700 F (600 F l'unité à partir de 12)"),
        ("a.txt", "Verre : 700 F (à partir de 12 verres 600 F)"),
        ("a.txt", "Verre : 700 F, dès 12 : 600 F"),
        ("a.csv", "Article;Prix;Obs\nVerre;700;600 à partir de 12\n"),
    ],
)
def test_a_tier_may_be_a_remark_beside_the_price(name, text):
    [glass] = [found for found in read(name, text) if isinstance(found, Variant)]
    assert (glass.name, glass.unit_price(11), glass.unit_price(12)) == ("Verre", 700, 600)


def test_a_matrix_may_be_mostly_empty():
    text = 'Mèche;10";12";26"\nLisse;9000;11000;-\nBouclée;-;12000;rupture\nAfro;-;8000;30000\n'
    found = prices(read("a.csv", text))
    assert (found["Lisse 10 pouces"], found["Afro 26 pouces"]) == (9000, 30000)
