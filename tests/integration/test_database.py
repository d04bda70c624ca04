"""What callers assume of either database, and what only PostgreSQL has to get right."""

import operator
import time
from concurrent.futures import ThreadPoolExecutor
from typing import Annotated, TypedDict

import pytest
from langgraph.graph import START, StateGraph

from teranga.domain.messages import Address
from teranga.domain.profile import Profile
from teranga.review.handover import hand_over
from teranga.store import conversations, notes, search, switches, threads, transcript
from teranga.store.migrations import REVISIONS, migrate, revision_of
from teranga.store.outages import OUTAGES
from teranga.store.postgres import BARE_CONNECTIONS, CONNECTIONS, PostgresDatabase

AWA, IBOU = Address("api", "awa"), Address("api", "ibou")
on_postgres = pytest.mark.parametrize("database", ["postgresql"], indirect=True)


class State(TypedDict):
    said: Annotated[list[str], operator.add]
    kept: list[str]


def graph_on(database):
    graph = StateGraph(State).add_node("step", lambda _: {}).add_edge(START, "step")
    return graph.compile(threads.open_checkpointer(database))


def thread(name):
    return {"configurable": {"thread_id": name}}


def scalar(database, query):
    with database.read() as connection:
        return connection.exec_driver_sql(query).scalar()


def test_writes_to_one_conversation_take_turns(database):
    with database.write() as connection:
        awa = conversations.create(connection, AWA, 0)

    def add_one(number):
        with database.write(*([], [AWA, IBOU], [IBOU, AWA], [AWA])[number % 4]) as connection:
            seen = conversations.get(connection, awa.id).settled_seq
            conversations.bump(connection, awa.id, settled_seq=seen + 1)

    with ThreadPoolExecutor(16) as pool:
        list(pool.map(add_one, range(90)))
    assert scalar(database, "SELECT settled_seq FROM conversations") == 90


def test_a_read_keeps_its_view_and_a_failed_write_leaves_nothing(database):
    with database.read() as reading:
        assert switches.current(reading) == {}
        with database.write() as writing:
            switches.turn_on(writing, "a", "", 0)
        assert switches.current(reading) == {}
    with pytest.raises(ZeroDivisionError), database.write() as writing:
        switches.turn_on(writing, "b", "", 0) / 0
    assert scalar(database, "SELECT count(*) FROM switches") == 1


def test_a_thread_keeps_one_checkpoint_and_all_its_state(database):
    graph, sizes = graph_on(database), set()
    tables = {
        "sqlite": ["checkpoints", "writes"],
        "postgresql": ["checkpoints", "checkpoint_writes", "checkpoint_blobs"],
    }[database.engine.name]

    def keep(checkpoint_id):
        with database.write(AWA) as connection:
            threads.keep_only(connection, "awa", checkpoint_id)
        query = "SELECT count(*) FROM {} WHERE thread_id = 'awa'"
        return tuple(scalar(database, query.format(table)) for table in tables)

    for name in ("awa", "ibou"):
        graph.invoke({"kept": [name]}, thread(name))
    for word in "abc":
        graph.invoke({"said": [word]}, thread("awa"))
        sizes.add(keep(graph.get_state(thread("awa")).config["configurable"]["checkpoint_id"]))
    assert graph.get_state(thread("awa")).values == {"said": ["a", "b", "c"], "kept": ["awa"]}
    assert [size[0] for size in sizes] == [1]
    assert not any(keep(threads.NO_CHECKPOINT))
    assert graph.get_state(thread("ibou")).values["kept"] == ["ibou"]


def test_a_search_ignores_case_and_accents_and_takes_signs_as_they_are(database):
    with database.write() as connection:
        awa = conversations.create(connection, AWA, 0)
        text = r"Livré à THIÈS (50% - [vite]) \ 🙏"
        transcript.add(connection, awa.id, id="1", author="customer", text=text, created_at=0)
        conversations.bump(connection, awa.id, name="Fatou N’Diaye")
        notes.add(connection, awa.id, "note", "awa", "Le panier est arrivé cassé", 0)
        ticket = hand_over(connection, awa.id, "dispute", Profile(), 0)
        by_words = ("livre a thies", "THIÈS", "(50% - [vite]) \\", "panier cassé", "vit")
        by_name = ("Ndiaye Fatou", "N'Diaye", "diaye", f"ticket {ticket.id}", AWA.customer)
        for typed in (*by_words, *by_name):
            assert search.conversations_with(connection, typed, "SN", None, 5) == [
                conversations.get(connection, awa.id)
            ], typed
        assert search.matches(connection, "thies", [awa.id]) == {awa.id: text}
        for typed in ("7_%", ".*", '"* OR', "a:* | !b", "#" + "9" * 18, "77 000 00 00"):
            assert search.conversations_with(connection, typed, "SN", 2**62, 5) == [], typed


def test_processes_that_start_at_once_build_one_schema(postgres):
    url = postgres.new_database().replace("postgresql:", "postgres:")

    def start(_):
        database = PostgresDatabase(url)
        migrate(database)
        threads.open_checkpointer(database)
        invalid = scalar(database, "SELECT count(*) FROM pg_index WHERE NOT indisvalid")
        revision = revision_of(database)
        database.close()
        return revision, invalid

    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(start, range(4))) == {(REVISIONS[-1], 0)}


@on_postgres
def test_conversations_do_not_wait_for_one_another(database):
    with database.write(AWA), database.write(IBOU) as connection:
        conversations.create(connection, IBOU, 0)


@on_postgres
def test_a_frozen_writer_loses_its_lock_and_commits_nothing(database):
    def freeze():
        with database.write(AWA) as frozen:
            switches.turn_on(frozen, "frozen", "", 0)
            with database.write() as other:
                switches.turn_on(other, "other", "", 0)

    with pytest.raises(OUTAGES):
        freeze()
    assert scalar(database, "SELECT string_agg(name, ' ') FROM switches") == "other"


@on_postgres
def test_connections_stay_few_however_many_slots(database):
    graph = graph_on(database)

    def turn(number):
        graph.invoke({"said": ["a"]}, thread(str(number)), durability="exit")
        return scalar(database, "SELECT count(*) FROM pg_stat_activity WHERE datname = current_database() AND application_name = 'teranga'")  # fmt: skip

    with ThreadPoolExecutor(64) as pool:
        assert max(pool.map(turn, range(128))) <= CONNECTIONS + BARE_CONNECTIONS


@on_postgres
def test_a_restart_is_an_outage_and_then_forgotten(database, postgres, monkeypatch):
    graph, before = graph_on(database), database.now()
    graph.invoke({"said": ["a"]}, thread("awa"))
    postgres.kill()
    postgres.wait()
    try:
        with pytest.raises(OUTAGES):
            scalar(database, "SELECT 1")
        with pytest.raises(OUTAGES):
            graph.get_state(thread("awa"))
        with monkeypatch.context() as patch:
            patch.setattr(time, "time", lambda: 0)
            assert database.now() > before
    finally:
        postgres.start()
    assert graph.get_state(thread("awa")).values["said"] == ["a"]
    assert revision_of(database) == REVISIONS[-1]
