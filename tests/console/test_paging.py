import html
import re
import time

from tests.rig.browser import Desk, new_agent

COUNT = 50_000
NUMBERS = f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {COUNT}) "


def test_fifty_thousand_tickets(own_site):
    """With -s, prints the figures of docs/performance.md."""
    site = own_site()
    site.start_redis()
    site.start_web()
    with Desk(site) as desk:
        assert "teranga agents add" in desk.get("/login").text
        site.sql(
            NUMBERS + "INSERT INTO conversations (id, channel, customer, name, version, settled_seq, created_at) "
            "SELECT i, 'whatsapp', 2250100000000 + i, 'Client ' || i, 0, 0, 0 FROM n"
        )  # fmt: skip
        site.sql(
            NUMBERS + "INSERT INTO messages (conversation_id, id, author, kind, text, details, created_at, attempts, parts_sent) "
            "SELECT i, i, 'customer', 'text', 'Mon colis est arrivé cassé ' || i, '{}', 0, 0, 0 FROM n"
        )  # fmt: skip
        site.sql(
            NUMBERS + "INSERT INTO tickets (conversation_id, status, reason, announced, unread, muted, created_at, deadline, rank, flag) "
            "SELECT i, 'open', 'dispute', 0, 0, 0, 0, 1, i / 7, CASE WHEN i < 4 THEN 'overdue' END FROM n"
        )  # fmt: skip
        desk.name = new_agent(site)
        desk.log_in()

        def listed(url):
            page = desk.get(url).text
            following = re.search(r'rel="next" href="([^"]+)"', page)
            ids = list(map(int, re.findall(r'href="/conversations/(\d+)"', page)))
            return ids, following and html.unescape(following[1])

        first, following = listed("/")
        assert first + listed(following)[0] == list(range(1, 61))
        last = f"/?at={49_990 // 7}&after=49990"
        assert listed(last) == (list(range(49_991, COUNT + 1)), None)
        assert "<title>(3) " in desk.get("/").text

        files = ("/", "/static/console.css", "/static/console.js", "/static/icon.svg")
        loaded = [desk.get(url) for url in files]
        plain = sum(len(response.content) for response in loaded)
        assert plain < 100_000
        print("\nfirst load:", plain, "bytes, sent as", sum(r.num_bytes_downloaded for r in loaded))
        for url in ("/", last, "/?view=mine", "/?q=introuvable"):
            times = []
            for _ in range(5):
                start = time.perf_counter()
                desk.get(url).raise_for_status()
                times.append(time.perf_counter() - start)
            print(url, f"{sorted(times)[2] * 1000:.0f} ms")
