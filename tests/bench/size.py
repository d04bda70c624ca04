"""A turn and an inbox page on a large database and a small one, timed in alternation."""

import sqlite3
import time
from contextlib import ExitStack, closing

from tests.bench.bench_site import BenchSite
from tests.bench.load import next_question, one_turn
from tests.bench.windows import percentile_ms
from tests.rig.browser import PASSWORD, Desk

SMALL = 10_000
MESSAGES_A_CUSTOMER = 20
FIRST_CUSTOMER = 221770000000
WARM_ROUNDS = 5

_NUMBERS = "WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < {})"
# Conversations interleave. One in four has a ticket, and half of the tickets are open.
_SEED = (
    f"""{_NUMBERS.format(":people")}
    INSERT INTO conversations (id, channel, customer, name, language, version, settled_seq,
        created_at, wrote_at)
    SELECT i + 1, 'whatsapp', :first + i + 1, 'Client ' || i, 'fr', 10, :count - :people + i + 1,
        :now - 2e6, :now - 3600 FROM n""",
    f"""{_NUMBERS.format(":count")}
    INSERT INTO messages (seq, conversation_id, id, author, kind, text, details, created_at,
        route, outcome, status, attempts, parts_sent)
    SELECT i + 1, i % :people + 1, printf('seed.%09d', i), iif(bot, 'bot', 'customer'), 'text',
        iif(bot, 'Nous sommes ouverts du lundi au samedi, de 9h à 19h. Fermé le dimanche.',
            'Bonjour, vous êtes ouverts à quelle heure ?'),
        iif(bot, '{{"sources": ["faq.csv"], "options": [], "talk": {{}}}}', '{{}}'), :now - 2e6 + i * 1.9e6 / :count, iif(bot, 'simple', NULL),
        iif(bot, 'answered', NULL), iif(bot, 'read', NULL), bot, bot
    FROM (SELECT i, i / :people % 2 AS bot FROM n)""",
    """INSERT INTO sends (channel, provider_id, message_seq, status, created_at)
    SELECT 'whatsapp', id, seq, 'read', created_at FROM messages WHERE author = 'bot'""",
    """INSERT INTO tickets (conversation_id, status, reason, announced, unread, muted, created_at,
        deadline, rank, closed_at)
    SELECT id, iif(id % 8, 'closed', 'open'), 'human', 1, 0, 0, :now - 3600, :now + 86400,
        :now + id, iif(id % 8, :now - 60, NULL) FROM conversations WHERE id % 4 = 0""",
)


def seed(site, count):
    added = site.run("agents", "add", "awa", "--password-stdin", input=PASSWORD)
    assert added.returncode == 0, added.stderr
    people = count // MESSAGES_A_CUSTOMER
    values = {"count": count, "people": people, "first": FIRST_CUSTOMER, "now": time.time()}
    with closing(sqlite3.connect(site.data / "teranga.db")) as database:
        database.executescript("PRAGMA synchronous = OFF; PRAGMA cache_size = -300000")
        with database:
            for statement in _SEED:
                database.execute(statement, values)


def size(options, _):
    """The model is instant, and each turn is that of a stored customer with no ticket."""
    rounds = min(max(3, round(8 * options.seconds)), 200)
    with ExitStack() as stack:
        places = {}
        for name, count in (("small", SMALL), ("large", options.stored)):
            site = stack.enter_context(BenchSite(options, latency=0))
            seed(site, count)
            desk = stack.enter_context(Desk(site.start(), "awa"))
            assert desk.log_in().status_code == 303
            places[name] = site, desk, count // SMALL
        times = {(what, name): [] for what in ("turn", "inbox") for name in places}
        for number in range(WARM_ROUNDS + rounds):
            text = next_question()
            for name, (site, desk, stride) in places.items():
                customer = str(FIRST_CUSTOMER + 2 * number * stride + 1)
                times["turn", name].append(one_turn(site, customer, text))
                time.sleep(0.02)  # the worker records the send
                began = time.monotonic()
                desk.get("/").raise_for_status()
                times["inbox", name].append(time.monotonic() - began)
        site, reports = places["large"][0], []
        first = time.strftime("%F", time.gmtime(time.time() - 30 * 86400))
        for _ in range(3):
            began = time.monotonic()
            report = site.api.get(f"/v1/report?from={first}").raise_for_status().json()
            reports.append(time.monotonic() - began)
        assert report["received"] >= options.stored // 2
    figures = {"small": SMALL, "large": options.stored, "rounds": rounds}
    for what in ("turn", "inbox"):
        small, large = (percentile_ms(times[what, name][WARM_ROUNDS:], 50) for name in places)
        ratio = round(large / small, 2)
        figures[what] = {"small_p50_ms": small, "large_p50_ms": large, "ratio": ratio}
    return figures | {"report_p50_ms": percentile_ms(reports, 50)}
