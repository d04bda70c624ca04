import html
import re

import pytest

from teranga.care.uploads import Uploads
from teranga.domain.profile import Profile
from teranga.knowledge.own_files import own_files
from teranga.knowledge.profile_file import EXAMPLE_SHOP
from teranga.knowledge.vetting import UploadError, count_entries, name_for
from teranga.knowledge.watched import MAX_FILE_BYTES
from tests.rig.browser import Desk
from tests.rig.waiting import until

ORDERS = "N° commande;Téléphone;Statut\nA12;07 01 02 03 04;livrée\n".encode()


@pytest.fixture
def desk(shop, awa):
    with shop.console(awa.name) as desk:
        yield desk


def upload(desk, name, data, **fields):
    sent = desk.post("/bot/files", data={"csrf": desk.csrf, **fields}, files={"file": (name, data)})
    location = sent.headers.get("location", "")
    return desk.get(location) if location.startswith("/bot/files") else sent


def kept_version(desk, button="use"):
    return re.search(rf'name="{button}" value="(\d+)"', desk.get("/bot/files").text)[1]


def tried(desk, question):
    return html.unescape(desk.submit("/bot/try", question=question).text)


def test_she_uploads_a_file_tries_it_replaces_it_and_removes_it(shop, desk):
    question, before = "Vous rétamez les casseroles ?", shop.sql("SELECT count(*) FROM messages")
    for name, price in (("Étamage.csv", "900 F"), ("../../ÉTAMAGE.CSV", "950 F")):
        table = f"Question;Réponse\n{question};Oui, pour {price}.\n".encode("cp1252")
        assert "knowledge/Étamage.csv est enregistré" in upload(desk, name, table).text
        until(lambda price=price: price in tried(desk, question))
    assert "Source : Étamage.csv" in tried(desk, question)
    name = "knowledge/Étamage.csv"
    assert desk.get("/bot/files/download", params={"name": name}).content == table
    assert desk.get("/bot/files/download?name=../data/secret_key").status_code == 404
    desk.submit("/bot/files/remove", name=name)
    until(lambda: "950 F" not in tried(desk, question))
    assert "litige" in tried(desk, "Mon mortier est arrivé cassé !")
    assert shop.sql("SELECT count(*) FROM messages") == before
    assert shop.api.get("/v1/tickets?status=open").json()["tickets"] == []


def test_a_file_that_cannot_serve_is_refused_with_its_cause_and_changes_nothing(shop, desk):
    before = {name: path.read_bytes() for name, path in own_files(shop.shop).items()}
    for name, data, cause in [
        ("questions.csv", b'Question;Answer\n"open;never closed\n', "jamais refermé"),
        ("questions.csv", b"", "rien à lire"),
        ("prix.pages", b"PK", "enregistrez-le en CSV"),
        ("ventes.csv", ORDERS, "données de clients"),
        ("dettes.csv", b"Nom;Tel;Dette\nAya;0701020304;5000\n", "données de clients"),
        ("relais.csv", b"Relais;Contact\nGare;0701020304\n", "cochez la case"),
        (".env", b"A=1", "Renommez"),
        ("shop.toml", b"name = ", "syntaxe TOML"),
        ("shop.toml", b'[endpoints]\norders = "https://shop.example/o"', "[endpoints]"),
        ("gros.txt", b"a" * (MAX_FILE_BYTES + 1), "dépasse 10 Mo"),
        ("gros.txt", b"a" * (MAX_FILE_BYTES + 100_000), "dépasse 10 Mo"),
    ]:
        refused = upload(desk, name, data)
        assert refused.status_code in {413, 422}
        assert cause in refused.text
    assert upload(desk, "a.txt", b"Un texte.", csrf="forged").status_code == 403
    with Desk(shop) as stranger:
        assert upload(stranger, "a.txt", b"Un texte.").headers["location"] == "/login"
    assert {name: path.read_bytes() for name, path in own_files(shop.shop).items()} == before


def test_losing_most_rows_takes_a_confirmation_and_every_change_can_be_undone(shop, desk):
    path = shop.shop / "knowledge" / "clous.csv"
    whole = ("Article;Prix\n" + "".join(f"Clou {n} mm;{n}0\n" for n in range(20, 30))).encode()
    title = b"Liste des prix de la quincaillerie pour le mois\n"
    upload(desk, "clous.csv", whole)
    assert "1 contre 10" in upload(desk, "clous.csv", title).text
    desk.submit("/bot/files/kept", discard=kept_version(desk, "discard"))
    assert path.read_bytes() == whole
    upload(desk, "clous.csv", title)
    desk.submit("/bot/files/kept", use=kept_version(desk))
    assert path.read_bytes() == title
    undo = kept_version(desk)
    desk.submit("/bot/files/kept", use=undo)
    assert desk.submit("/bot/files/kept", use=undo).status_code == 422  # a double tap
    assert path.read_bytes() == whole
    desk.submit("/bot/files/remove", name="knowledge/clous.csv")
    desk.submit("/bot/files/kept", use=kept_version(desk))
    assert path.read_bytes() == whole
    path.unlink()


def test_while_a_file_cannot_be_read_a_person_answers_and_staff_are_told(shop, desk, awa):
    path, question = shop.shop / "knowledge" / "cles.csv", "Vous refaites les clés de voiture ?"
    path.write_text(f"Question;Réponse\n{question};Oui, pour 7 000 F.\n")
    until(lambda: "7 000 F" in tried(desk, question))
    path.write_text(f'Question;Réponse\n{question};"Oui, pour 8 000 F.\n')
    until(lambda: "cles.csv" in desk.get("/").text)
    assert "7 000 F" not in tried(desk, question)
    awa.hears("cles.csv")
    path.unlink()
    until(lambda: "cles.csv" not in desk.get("/").text)


def test_orders_go_to_the_private_file_whatever_their_name():
    assert name_for("Mai.CSV", {}, as_orders=True) == "orders.csv"
    assert count_entries("orders.csv", ORDERS, Profile()) == 1


def test_the_example_shop_is_not_written_to():
    with pytest.raises(UploadError, match="not_own"):
        Uploads(None, EXAMPLE_SHOP, Profile).save("a.txt", b"Un texte.", as_orders=False)


def test_a_table_of_phones_is_taken_once_she_says_that_they_are_public():
    table, name = b"Agence;Tel\nDakar;77 123 45 67\n", "knowledge/a.csv"
    assert count_entries(name, table, Profile(), public_phones=True) == 1
    assert count_entries(name, b"Article;Prix\nMoto;1 250 000\n", Profile(), public_phones=False)
