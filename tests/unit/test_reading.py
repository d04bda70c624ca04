"""Files as people save them give what a clean one gives, or an error that names the cause."""

import io

import pytest
from fpdf import FPDF
from openpyxl import Workbook

from teranga.knowledge.examples import Example, parse_examples
from teranga.knowledge.orders import parse_orders
from teranga.knowledge.reading import UnreadableError, read_file
from teranga.knowledge.reading.findings import Layout, Source

FAQ = [("Où êtes-vous ?", "À Thiès, près du marché."), ("Et l'œuf ?", "C’est 100 F; frais.")]
PRICES = [("Café Touba", 2500), ("Thé vert", 900)]


def found_in(name, data):
    return [found for found in read_file(Source(name), data) if not isinstance(found, Layout)]


def faq(separator=",", header=("question", "réponse"), above="", order=1, newline="\n"):
    rows = [separator.join(f'"{cell}"' for cell in row[::order]) for row in (header, *FAQ)]
    return above + newline.join(rows) + newline


@pytest.mark.parametrize(
    "data",
    [
        faq().encode(),
        faq(";", newline="\r\n").encode("cp1252"),
        faq(";").encode("utf-8-sig"),
        faq("\t").encode("utf-16"),
        faq(";", above="sep=;\n").encode(),
        faq(";", above="FAQ, version de décembre;\nMis à jour;25/12/2026\n;\n").encode(),
        faq(newline="\n\n,\n").encode(),
        faq(order=-1).encode(),
        faq(header=("QUESTIONS ", " Answers")).encode(),
        faq().split("\n", 1)[1].encode(),
    ],
    ids=[
        "clean",
        "excel",
        "bom",
        "utf-16",
        "hint",
        "title",
        "gaps",
        "order",
        "english",
        "headless",
    ],
)
def test_a_faq_reads_the_same_however_it_was_saved(data):
    assert [(p.question, p.text) for p in found_in("faq.CSV", data)] == FAQ


def workbook():
    book = Workbook()
    for row in (
        ["Tarifs"],
        [],
        ["Article", "Prix"],
        ["Café Touba", "2 500 F"],
        ["Thé vert", "900 F"],
    ):
        book.active.append(row)
    private = book.create_sheet("Marges")
    private.append(["Prix d'achat du café : 1 200 F"])
    private.sheet_state = "hidden"
    book.save(file := io.BytesIO())
    return file.getvalue()


def pdf(*rows, text=""):
    document = FPDF()
    document.add_page()
    document.set_font("helvetica")
    document.multi_cell(0, 8, text, new_x="LMARGIN")
    with document.table() as table:
        for row in rows:
            table.row(row)
    return bytes(document.output())


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("prix.csv", "Tarifs\nArticle;Prix\nCafé Touba;2 500 F\nThé vert;900 F\n".encode("cp1252")),
        ("prix.txt", "Article\tPrix\nCafé Touba\t2 500 F\nThé vert\t900 F\n".encode("utf-16")),
        (
            "prix.md",
            "| Article | Prix |\n|-|-|\n| **Café Touba** | 2 500 F |\n| Thé vert | 900 F |".encode(),
        ),
        ("prix.xlsx", workbook()),
        ("prix.pdf", pdf(["Article", "Prix"], ["Café Touba", "2 500 F"], ["Thé vert", "900 F"])),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_price_list_reads_the_same_in_each_kind_of_file(name, data):
    assert [(variant.name, variant.price) for variant in found_in(name, data)] == PRICES


def test_prose_is_cut_at_its_titles_and_loses_no_line():
    text = "PAIEMENT\nComposez #144*1*2# puis validez.\n\nQ : Livrez-vous ?\nR : Oui, à Dakar.\n\nFermé le lundi\n"
    passages = found_in("infos.txt", text.encode())
    assert [(passage.heading, passage.text) for passage in passages] == [
        ("PAIEMENT", "Composez #144*1*2# puis validez."),
        ("Livrez-vous ?", "Oui, à Dakar."),
        ("", "Fermé le lundi"),
    ]


@pytest.mark.parametrize(
    ("name", "data", "cause"),
    [
        ("a.csv", b"Article,Prix\nRiz,2,500\nSel,100\n", "line 2 has more cells"),
        ("a.csv", b'Article;Prix\nRiz;"500\nSel;100\nThe;200\n', "never closed"),
        ("a.csv", b"Riz;500\nSel;100\n", "no header"),
        ("a.csv", b"\x89PNG\x00\x00\x81\x8d", "not text"),
        ("a.xlsx", b"PK\x03\x04", "damaged"),
        ("a.pdf", b"%PDF-1.4", "damaged"),
        ("a.pdf", pdf(), "no text"),
        ("a.docx", b"PK", "damaged"),
        ("a.pages", b"PK", "save it as"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unreadable_file_names_its_cause(name, data, cause):
    with pytest.raises(UnreadableError, match=cause):
        found_in(name, data)


@pytest.mark.parametrize(
    "text",
    [
        "N° commande,Téléphone,Statut,Montant,Date\nA1,77 123 45 67,Livrée,900,01/12/2026",
        "Décembre\nDate de commande;TOTAL;État;Numéro de téléphone;Numéro\n01/12/2026;900;Livrée;+221771234567;A1",
        "order id\tphone\tstatus\tamount\tdate\nA1\t00221771234567 / ?\tLivrée\t900\t01/12/2026",
    ],
)
def test_orders_go_by_their_usual_column_names(text):
    [order] = parse_orders(text.encode(), "SN")
    assert (order.reference, order.phones, order.status) == ("A1", {"+221771234567"}, "Livrée")
    assert (order.amount, order.date) == ("900", "01/12/2026")


def test_a_phone_that_excel_rounded_is_named():
    with pytest.raises(UnreadableError, match="line 2"):
        parse_orders(b"commande;tel;statut\nA1;2,21771E+11;Livree", "SN")


def test_examples_take_any_case_and_name_an_unknown_route():
    assert parse_examples(b"Route;Texte\nOff Topic;Le match") == [Example("Le match", "off_topic")]
    with pytest.raises(UnreadableError, match="line 2"):
        parse_examples(b"text,route\nBonjour,urgent")


@pytest.mark.parametrize("name", ["عود", "ŋaaji", "茶", "Thé"])
def test_valid_utf8_is_read_as_utf8_however_short(name):
    [variant] = found_in("prix.csv", f"Article;Prix\n{name};500".encode())
    assert variant.name == name


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", ""),
        ("a.xlsx", ""),
        ("a.csv", "Article;Prix\n"),
        ("a.csv", "Tarifs\n"),
        ("a.md", "# Tarifs"),
    ],
)
def test_an_empty_file_is_named_as_such(name, text):
    with pytest.raises(UnreadableError, match="empty"):
        found_in(name, text.encode())
