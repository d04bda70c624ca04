"""The overview's router on a database of its own, with a clock that stands still."""

import csv
import io
import re
import shutil
import socket
import threading
import uuid
from datetime import date, datetime
from unittest.mock import Mock
from zoneinfo import ZoneInfo

import pytest
import uvicorn
from axe_playwright_python.sync_playwright import Axe
from fastapi import FastAPI, Response
from fastapi.staticfiles import StaticFiles
from fastapi.testclient import TestClient
from playwright.sync_api import sync_playwright
from sqlalchemy import insert

from teranga.console.overview import exports, overview_routes
from teranga.console.overview.formats import Formats
from teranga.console.pages import LANGUAGE_COOKIE, LOGIN_COOKIE, STATIC, Pages, StaleFormError
from teranga.console.wording import Wording
from teranga.domain.budget import Budget
from teranga.domain.period import Period, Span
from teranga.domain.profile import Profile
from teranga.domain.wording import locale
from teranga.review.queue import ReviewQueue
from teranga.store import schema, switches, usage
from teranga.store.database import SqliteDatabase
from teranga.store.migrations import migrate

# An hour ahead of UTC, so that a day counted in UTC would show.
ZONE = ZoneInfo("Africa/Niamey")
MARKUP = "<script>alert(1)</script>"


def at(day, hour=10, minute=0):
    return datetime(2026, 3, day, hour, minute, tzinfo=ZONE).timestamp()


class Shop:
    def __init__(self, folder):
        self.database = database = SqliteDatabase(folder / "teranga.db")
        migrate(database)
        database.now = lambda: at(20, 12)
        profile = Profile(timezone=ZONE)
        self.pages = Pages(database, lambda: profile, {}, Mock(faults=lambda _: []), "secret")
        queue = ReviewQueue(database, Mock(), lambda: profile)
        self.app = FastAPI(
            exception_handlers={StaleFormError: lambda *_: Response(status_code=403)}
        )
        self.app.include_router(
            overview_routes(self.pages, database, queue, lambda: profile, Budget(0.5, 2))
        )
        self.app.mount("/static", StaticFiles(directory=STATIC))
        self.client = TestClient(self.app, follow_redirects=False)
        self.token = self.log_in("awa")

    def log_in(self, name):
        self.pages.accounts.add(name, "a long password")
        token = self.pages.accounts.log_in(name, "a long password")
        self.client.cookies.set(LOGIN_COOKIE, token)
        return token

    def add(self, table, **values):
        with self.database.write() as connection:
            return connection.execute(insert(table), values).inserted_primary_key[0]

    def say(self, conversation, author, text, when, kind="text", **values):
        self.add(
            schema.messages, conversation_id=conversation, id=uuid.uuid4().hex, author=author,
            kind=kind, text=text, details={"sources": ["faq.csv"] * (text != "Bonjour")}, created_at=when, **values,
        )  # fmt: skip

    def chat(
        self,
        when,
        text="Prix ?",
        outcome="answered",
        route="simple",
        status="sent",
        kind="text",
        **who,
    ):
        who = {"customer": uuid.uuid4().hex, **who}
        conversation = self.add(
            schema.conversations,
            channel="whatsapp",
            version=0,
            settled_seq=0,
            created_at=when,
            **who,
        )
        self.say(conversation, "customer", text, when, kind)
        if outcome:
            self.say(
                conversation, "bot", "Voilà", when, route=route, outcome=outcome, status=status
            )
        return conversation

    def ticket(self, conversation, when, **times):
        self.add(
            schema.tickets, conversation_id=conversation, reason="dispute", created_at=when,
            status="closed" if "closed_at" in times else "open", deadline=when + 3600, rank=0, **times,
        )  # fmt: skip

    def page(self, query=""):
        return self.client.get(f"/overview{query}").raise_for_status().text.replace("\xa0", " ")

    def pause(self, paused):
        csrf = re.search(r'name="csrf" value="(.*?)"', self.page())[1]
        return self.client.post(
            "/overview/pause", data={"csrf": csrf, "paused": paused, "days": 30}
        )

    def paused_by(self):
        with self.database.read() as connection:
            return switches.current(connection).get(switches.PAUSED)


@pytest.fixture
def shop(tmp_path):
    shop = Shop(tmp_path)
    yield shop
    shop.database.engine.dispose()


@pytest.fixture
def busy(shop):
    shop.chat(at(13, 23, 59))  # a minute before the seven days
    shop.chat(at(14, 0, 0))
    shop.chat(at(18), status="failed")
    shop.ticket(shop.chat(at(18), outcome=None), at(18), closed_at=at(18, 10, 30))
    back = shop.chat(at(19), "Cassé !", "escalated", "dispute")
    shop.ticket(back, at(19), first_reply_at=at(19, 10, 10), closed_at=at(19, 11))
    shop.say(back, "customer", "Prix ?", at(20))
    shop.say(back, "bot", "Voilà", at(20), route="simple", outcome="answered", status="read")
    shop.ticket(shop.chat(at(19)), at(19), first_reply_at=at(19, 12, 30))  # late
    shop.ticket(shop.chat(at(20), outcome=None), at(20), first_reply_at=at(20, 10, 20))
    shop.ticket(shop.chat(at(20), outcome=None), at(20))  # overdue
    shop.ticket(shop.chat(at(20, 11, 30), outcome=None), at(20, 11, 30))  # not due yet
    counts = {"calls": 600, "errors": 1, "input_tokens": 2_000_000, "output_tokens": 125_000}
    with shop.database.write() as connection:
        for day in (13, 14, 20):
            usage.add(connection, date(2026, 3, day), counts)
    return shop


def totals(page):
    return dict(re.findall(r'id="total-(\w+)">(.*?)<', page))


def by_day(page, name):
    table = re.search(rf'id="days-{name}".*?</table>', page, re.S)[0]
    return dict(re.findall(r'"row">(\d+) \S+</th><td>(.*?)<', table))


def rows(response):
    return list(
        csv.DictReader(io.StringIO(response.content.decode("utf-8-sig"), newline=""), delimiter=";")
    )


def test_a_greeting_a_wrong_answer_and_a_taught_question_leave_the_figures(shop):
    def conversation(name):
        return shop.add(schema.conversations, channel="api", customer=name, version=0, settled_seq=0, created_at=0)  # fmt: skip

    done = {"route": "simple", "status": "sent"}
    for name, reply, outcome in [("a", "Bonjour", "answered"), ("b", "Faux", "answered"), ("c", "Juste", "answered"), ("d", "Je transmets", "escalated")]:  # fmt: skip
        hers = conversation(name)
        shop.say(hers, "customer", "Vous louez des bâches ?", at(20))
        shop.say(hers, "bot", reply, at(20), outcome=outcome, **done)
    lesson = {"status": "accepted", "question": "Louez-vous des bâches ?", "created_at": 0}
    shop.add(schema.lessons, kind="wrong", reply_seq=4, **lesson)
    assert (totals(shop.page())["share"], "bâches" in shop.client.get("/overview").text) == (
        "25 %",
        True,
    )
    shop.add(schema.lessons, kind="faq", answer="Oui", **lesson)
    assert "bâches" not in shop.client.get("/overview").text
    exported = shop.client.get("/overview/messages.csv?language=fr").text
    assert ("Auteur" in exported, "Envoyé" in exported, "escalated" in exported) == (
        True,
        True,
        False,
    )


def test_the_totals_are_exact(busy):
    assert totals(busy.page()) == {
        "sold": "0 F",
        "orders": "0",
        "received": "9",
        "share": "22 %",
        "wait": "20 min",
        "missed": "3",
        "cost": "2,50 $",
    }
    busy.client.cookies.set(LANGUAGE_COOKIE, "en")
    assert totals(busy.page("?days=30")) == {
        "sold": "0 F",
        "orders": "0",
        "received": "10",
        "share": "30%",
        "wait": "20 min",
        "missed": "3",
        "cost": "$3.75",
    }


def test_each_day_is_exact_and_no_data_is_not_zero(busy):
    page, days = busy.page(), [str(day) for day in range(14, 21)]
    zero, nothing = dict.fromkeys(days, "0"), dict.fromkeys(days, "Aucune donnée")
    assert by_day(page, "received") == zero | {"14": "1", "18": "2", "19": "2", "20": "4"}
    assert by_day(page, "share") == nothing | {
        "14": "100 %",
        "18": "0 %",
        "19": "0 %",
        "20": "25 %",
    }
    assert by_day(page, "wait") == nothing | {"19": "1 h 20", "20": "20 min"}
    assert by_day(page, "missed") == zero | {"18": "1", "19": "1", "20": "1"}
    _orders, volume, *_ = re.findall("<svg.*?</svg>", page, re.S)
    assert re.findall(r'<rect[^>]* height="(.*?)"', volume) == ["30.0", "60.0", "60.0", "120.0"]


def test_a_new_shop_has_a_page(shop):
    assert totals(shop.page()) == {
        "sold": "0 F",
        "orders": "0",
        "received": "0",
        "share": "–",
        "wait": "–",
        "missed": "0",
        "cost": "0,00 $",
    }


def test_a_day_on_which_the_clocks_change_is_shorter():
    span = Period([], ZoneInfo("Europe/Paris")).span_of(date(2026, 3, 29))
    assert span.end - span.start == 23 * 3600


@pytest.mark.parametrize(
    ("seconds", "written"), [(0, "0 s"), (59.6, "1 min"), (3599, "1 h"), (90300, "25 h 05")]
)
def test_durations_round_into_the_next_unit(seconds, written):
    assert Formats(Wording("fr", ZONE, 0).say).duration(seconds).replace("\xa0", " ") == written


def test_both_languages_have_every_sentence():
    french, english = (
        {key for key in locale(code, "teranga.console") if key.startswith("overview_")}
        for code in ("fr", "en")
    )
    assert french == english


def test_like_questions_are_grouped_and_the_most_asked_comes_first(shop):
    first = shop.chat(at(15), "Bonjour, vous livrez à Thiès ?", "escalated")
    again = shop.chat(at(16), "livrez vous a thies svp", "escalated")
    other = shop.chat(at(17), "Vous livrez à Dakar ?", "escalated")
    shop.say(other, "customer", "Allô ?", at(17, 11))
    shop.chat(at(13), "Trop ancien", "escalated")
    shop.chat(at(18), "Cassé !", "escalated", "dispute")
    shop.chat(at(18), "Une photo", "escalated", kind="image")
    shop.chat(at(18), "Prix ?")
    page = shop.page()
    assert re.findall(r'href="/conversations/(\d+)">(.*?)<', page) == [
        (str(again), "livrez vous a thies svp"),
        (str(first), "Bonjour, vous livrez à Thiès ?"),
        (str(other), "Vous livrez à Dakar ?"),
    ]
    assert re.findall(r"(\d+) fois", page) == ["2", "1"]


def test_markup_is_shown_as_text(shop):
    shop.chat(at(20), MARKUP, "escalated")
    shop.add(schema.switches, name=switches.PAUSED, value=MARKUP, since=0)
    assert MARKUP not in shop.page()
    assert ">&lt;script&gt;alert(1)&lt;/script&gt;</a>" in shop.page()


def test_a_repeated_click_does_not_undo_the_pause(shop):
    for _ in range(2):
        assert shop.pause("true").headers["location"] == "/overview?days=30"
        assert shop.paused_by() == "awa"
    shop.log_in("moussa")
    shop.pause("true")
    assert "Mis en pause par awa" in shop.page()
    for _ in range(2):
        assert shop.pause("false").status_code == 303
        assert shop.paused_by() is None


def test_the_pause_needs_this_logins_form_and_a_state(shop):
    awas = shop.pages.csrf(shop.token)
    shop.log_in("moussa")
    for csrf in ("", awas):
        assert (
            shop.client.post("/overview/pause", data={"paused": "true", "csrf": csrf}).status_code
            == 403
        )
    assert shop.pause("").status_code == 422
    assert shop.paused_by() is None


def test_nothing_is_open_without_a_login(shop):
    shop.client.cookies.clear()
    responses = [
        shop.client.get(f"/overview{path}") for path in ("", "/tickets.csv", "/messages.csv")
    ]
    responses.append(shop.client.post("/overview/pause", data={"paused": "true"}))
    assert all(response.headers["location"].startswith("/login") for response in responses)
    assert shop.paused_by() is None


@pytest.mark.parametrize("path", ["?days=100000", "?days=x", "/agents.csv", "/tickets.csv?days=0"])
def test_other_periods_and_exports_are_refused(shop, path):
    assert shop.client.get(f"/overview{path}").status_code == 422


def test_the_exports_keep_names_numbers_and_text_as_text(shop):
    text = '=1+1; "é"\nsuite'
    shop.ticket(shop.chat(at(20), text, customer="221770000000", name="@Awa"), at(20))
    shop.ticket(shop.chat(at(13)), at(13))
    response = shop.client.get("/overview/messages.csv")
    assert response.content.startswith(b"\xef\xbb\xbfseq;conversation_id;")
    assert "messages_2026-03-14_2026-03-20.csv" in response.headers["content-disposition"]
    assert [row["text"] for row in rows(response)] == [f"'{text}", "Voilà"]
    (ticket,) = rows(shop.client.get("/overview/tickets.csv"))
    assert (ticket["customer"], ticket["name"]) == ("'221770000000", "'@Awa")
    assert (ticket["deadline"], ticket["closed_at"]) == ("2026-03-20 11:00:00", "")
    assert len(rows(shop.client.get("/overview/tickets.csv?days=30"))) == 2


@pytest.mark.parametrize(
    "text",
    ["=A1", "+221", "-2", "@x", "\t=A1", "\r=A1", " =A1", "＝A1", "007", "1/2", "VRAI", "mars 12"],
)
def test_what_excel_would_interpret_gets_an_apostrophe(text):
    assert exports.as_text(text).startswith("'")


def test_plain_words_are_kept_and_an_inner_formula_is_not():
    assert exports.as_text("Ça va, 2 pagnes") == "Ça va, 2 pagnes"
    assert exports.as_text("oui,=A1\n=A2") == "oui,'=A1\n'=A2"


def test_an_export_holds_no_connection_between_pages_and_loses_no_row(shop, monkeypatch):
    monkeypatch.setattr(exports, "PAGE_ROWS", 3)
    for when in (at(20), at(19), at(20), at(20)):
        shop.chat(when)
    chunks = []
    for chunk in exports.csv_chunks(
        shop.database, exports.EXPORTS["messages"], Span(0, at(21)), ZONE, None
    ):
        assert shop.database.engine.pool.checkedout() == 0
        chunks.append(chunk)
    assert len(chunks) == 4
    assert [int(row["seq"]) for row in rows(Mock(content=b"".join(chunks)))] == [
        3,
        4,
        1,
        2,
        5,
        6,
        7,
        8,
    ]


@pytest.fixture
def url(busy):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(uvicorn.Config(busy.app, log_config=None))
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        server.should_exit = True
        thread.join()


@pytest.fixture
def chromium():
    if not (path := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.mark.parametrize(("width", "scheme"), [(360, "light"), (1280, "dark")])
def test_in_a_browser_it_fits_pauses_and_passes_axe(busy, url, chromium, width, scheme):
    for text in ("x" * 300, "Vous livrez à Thiès ?", "livrez vous a thies"):
        busy.chat(at(20), text, "escalated")
    with chromium.new_context(
        viewport={"width": width, "height": 800}, color_scheme=scheme
    ) as context:
        context.add_cookies([{"name": LOGIN_COOKIE, "value": busy.token, "url": url}])
        page = context.new_page()
        page.goto(f"{url}/overview?days=30")
        page.get_by_role("button", name="Mettre le bot en pause").click()
        page.get_by_role("button", name="Relancer le bot").wait_for()
        page.wait_for_load_state()
        assert busy.paused_by() == "awa"
        for summary in page.locator(".overview summary").all():
            summary.press("Enter")
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert [found["id"] for found in Axe().run(page).response["violations"]] == []
