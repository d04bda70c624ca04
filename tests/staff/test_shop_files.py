import html

import pytest

from teranga.domain.profile import Profile
from teranga.knowledge.own_files import own_files
from teranga.knowledge.profile_file import EXAMPLE_SHOP
from teranga.knowledge.uploads import UploadError, Uploads
from teranga.knowledge.watched import MAX_FILE_BYTES
from tests.rig.browser import Desk
from tests.rig.waiting import until

ORDERS = "N° commande;Téléphone;Statut\nA12;07 01 02 03 04;livrée\n".encode()


@pytest.fixture
def desk(shop, awa):
    with shop.console(awa.name) as desk:
        yield desk


def upload(desk, name, data, **fields):
    return desk.post("/bot/files", data={"csrf": desk.csrf, **fields}, files={"file": (name, data)})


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
        ("questions.csv", b'Question;Answer\n"open;never closed\n', "never closed"),
        ("questions.csv", b"", "rien à lire"),
        ("prix.docx", b"PK", "save it as CSV"),
        ("ventes.csv", ORDERS, "liste de commandes"),
        ("dettes.csv", b"Nom;Tel;Dette\nAya;0701020304;5000\n", "cochez la case"),
        (".env", b"A=1", "Renommez"),
        ("shop.toml", b"name = ", "not valid TOML"),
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


def test_orders_go_to_the_private_file_whatever_their_name(tmp_path):
    assert Uploads(tmp_path, Profile, True).save("Mai.CSV", ORDERS, as_orders=True) == (
        "orders.csv",
        1,
    )
    assert list(own_files(tmp_path)) == ["orders.csv"]


def test_the_example_shop_is_not_written_to():
    with pytest.raises(UploadError, match="not_own"):
        Uploads(EXAMPLE_SHOP, Profile, False).save("a.txt", b"Un texte.", as_orders=False)


def test_a_table_of_phones_is_taken_once_she_says_that_they_are_public(tmp_path):
    table, uploads = b"Agence;Tel\nDakar;77 123 45 67\n", Uploads(tmp_path, Profile, True)
    assert uploads.save("a.csv", table, as_orders=False, public_phones=True)[1] == 1
    assert uploads.save("b.csv", b"Article;Prix\nMoto;1 250 000\n", as_orders=False)[1] == 1
