"""No file takes the reader down, and nothing half-written, stale or invented is served."""

import io
import shutil

import openpyxl
import pytest

from graphs import build_routing_graph
from teranga.knowledge import watched
from teranga.knowledge.library import Library
from teranga.knowledge.profile_file import EXAMPLE_SHOP
from teranga.knowledge.reading import read_file
from teranga.knowledge.reading.findings import Source
from teranga.knowledge.shop import ShopFolder
from teranga.knowledge.watched import write_whole
from tests.rig.waiting import until


def workbook(cell, value, number_format="General"):
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Produit", "Prix"])
    book.active.append(["Tamis", 700])
    book.active[cell] = value
    book.active[cell].number_format = number_format
    book.save(file)
    return file.getvalue()


@pytest.mark.parametrize(
    "cell",
    [("XFD5000", " "), ("B3", 2250708091011, "[h]:mm:ss"), ("B3", -1e15, "[h]:mm:ss")],
    ids=["far", "overflow", "panic"],
)
def test_a_hostile_workbook_is_read_or_named_and_nothing_else_suffers(tmp_path, cell):
    write_whole(tmp_path / "knowledge/a.xlsx", workbook(*cell))
    write_whole(tmp_path / "knowledge/b.txt", b"Ouvert le samedi matin, de 8 h a midi.")
    shop = ShopFolder(tmp_path).read()
    read = {f"knowledge/{found.source}" for found in [*shop.passages, *shop.catalogue.variants]}
    assert "knowledge/b.txt" in read
    assert ("knowledge/a.xlsx" in read) != ("knowledge/a.xlsx" in shop.problems)


@pytest.mark.parametrize("text", ["un joli tamis en bois no 12\n" * 500, "mot " * 250_000])
def test_a_passage_has_a_bound(text):
    passages = read_file(Source("a.txt"), text.encode())
    assert max(len(passage.text) for passage in passages) < 2000
    assert sum(len(passage.text.split()) for passage in passages) == len(text.split())


def test_a_reply_has_a_bound_and_the_rest_goes_to_a_person(tmp_path):
    question = "Quelles sont vos conditions de location ?"
    table = f"Question;Réponse\n{question};{'Caution de 7 000 F par tente. ' * 900}\n"
    write_whole(tmp_path / "knowledge/a.csv", table.encode())
    state = build_routing_graph(library=Library(tmp_path)).invoke({"messages": [question]})
    assert state["outcome"] == "escalated"
    assert 3000 < len(state["messages"][-1].text) < 4096


def test_a_file_is_read_only_once_it_has_settled(tmp_path, monkeypatch):
    path, folder = tmp_path / "knowledge/a.csv", ShopFolder(tmp_path, settles=True)
    monkeypatch.setattr(watched, "SETTLE_SECONDS", 0)
    monkeypatch.setattr(watched, "UNFINISHED_SETTLE_SECONDS", 3600)
    write_whole(path, b"Question;Answer\nPrix du tamis ?;70")
    assert folder.read().passages == []
    write_whole(path, b"Question;Answer\nPrix du tamis ?;7000\n")
    assert until(lambda: folder.read().passages)[0].text == "7000"


def test_the_examples_files_stop_answering_once_the_owner_adds_one(tmp_path):
    folder = ShopFolder(shutil.copytree(EXAMPLE_SHOP, tmp_path / "shop"))
    assert folder.read().orders
    write_whole(folder.path / "knowledge/moi.txt", b"Ouvert le samedi matin, de 8 h a midi.")
    assert {passage.source for passage in folder.read().passages} == {"moi.txt"}
    assert folder.read().orders is None
