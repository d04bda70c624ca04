"""`teranga move`, from SQLite to PostgreSQL and another Redis."""

from tests.rig.site import TERANGA, new_customer
from tests.rig.waiting import until


def test_what_waited_leaves_once_from_the_new_place(own_site, postgres):
    old, other = own_site(hosted=True, DATABASE_URL="").start(), own_site()
    other.start_redis()
    new = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": other.environment["REDIS_URL"]}
    move = ("move", "--yes", "--redis-url", new["REDIS_URL"], "--database-url")
    early, late = new_customer(), new_customer()
    ticket = old.ticket_for(early)
    old.worker.terminate()
    old.worker.wait()
    old.act(ticket, "reply", text="Nous le remplaçons.").raise_for_status()
    texts = [f"echo {word}" for word in ("un", "deux", "trois", "quatre", "cinq")]
    for text in texts:
        old.write(late, text)

    assert "postgresql://" in old.run(*move, "sqlite:///other.db").stderr
    assert old.listening()
    old.run(*move, new["DATABASE_URL"]).check_returncode()
    assert not old.listening()
    for refused in (["web"], ["review", "list"], [*move, postgres.new_database()]):
        assert "has moved" in old.run(*refused).stderr

    old.environment |= new | {"TERANGA_SHOP_DIR": ""}
    for process in ("web", "worker"):
        old.spawn(TERANGA, process)
    until(old.healthy)
    said = old.settled(late)["messages"]
    assert [message["text"] for message in said if message["author"] == "customer"] == texts
    assert old.meta.texts(late) == [reply["text"] for reply in old.replies(late)]
    assert "cinq" in old.meta.texts(late)[-1]
    assert old.conversation(late)["ticket"] is None
    assert old.settled(early)["ticket"]["id"] == ticket
    assert old.meta.texts(early).count("Nous le remplaçons.") == 1
    assert old.sql("SELECT count(*) > 0 FROM shop_files") == [(True,)]


def test_it_stops_up_and_loses_nothing_that_was_accepted(own_site, postgres, customer):
    old, other = own_site(hosted=True, DATABASE_URL="", REDIS_URL=""), own_site()
    other.start_redis()
    up = old.spawn(TERANGA, "up")
    until(old.healthy)
    new = {"DATABASE_URL": postgres.new_database(), "REDIS_URL": other.environment["REDIS_URL"]}
    old.write(customer, "echo")
    old.run("move", "--yes", **{f"NEW_{name}": url for name, url in new.items()}).check_returncode()
    up.wait(30)
    old.environment |= new
    for process in ("web", "worker"):
        old.spawn(TERANGA, process)
    until(old.healthy)
    assert [message["author"] for message in old.settled(customer)["messages"]] == [
        "customer",
        "bot",
    ]
    assert len(old.meta.texts(customer)) == 1
