"""Pays the buyers' orders, or only seems to, with notices doubled, lost, forged and reordered."""

from contextlib import suppress

import httpx

from tests.rig.buying import orders_of
from tests.rig.payments import Wave
from tests.rig.waiting import until

OWNER = "2259800000000"
WAYS = ("doubled", "lost", "out of order", "by hand", "forged", "claimed", "short")
PAID = WAYS[:4]


class Payers:
    def __init__(self, site):
        self.site, self.wave, self.orders = site, Wave(), []
        site.environment |= self.wave.settings | {"TERANGA_PUBLIC_URL": site.url}
        added = site.run("agents", "add", "patronne", "--whatsapp", OWNER, "--password-stdin", input="un mot de passe")  # fmt: skip
        assert added.returncode == 0, added.stderr

    def again(self, call):
        """Until the web process is back."""

        def tried():
            with suppress(httpx.HTTPError, KeyError, ValueError):
                return call()

        return until(tried, 120)

    def settle(self, order, write):
        way, wave = WAYS[order["id"] % len(WAYS)], self.wave
        self.orders.append((order, way))
        write(OWNER, f"{order['reference']} acceptée")
        if way in {"claimed", "by hand"}:
            write(order["customer"], "j'ai payé")
            for _ in range(2 * (way == "by hand")):
                write(OWNER, f"{order['reference']} payée")
            return
        name = self.again(lambda: self.site.api.get(order["pay_url"]).headers["location"]).split("/")[-1]  # fmt: skip
        if way != "forged":
            wave.pay(name, order["total"] - 50 * (way == "short"))
        notices = {
            "lost": [],
            "out of order": [wave.notice(name), wave.notice(name, failed=True)],
            "forged": [wave.notice(name, secret="guessed"), wave.notice(name)],
        }.get(way, [wave.notice(name)] * 2)
        for notice in notices:
            self.again(lambda n=notice: self._post(n).status_code in {200, 403})

    def _post(self, notice):
        return self.site.api.post("/webhooks/wave", content=notice.body, headers=notice.headers)

    def are_looked_up(self):
        """Whether the shop has heard of all the money that came."""
        unheard = self.site.sql("SELECT provider_id FROM transfers WHERE status = 'open'")
        return all(self.wave.checkouts[name]["checkout_status"] == "open" for (name,) in unheard)

    def judge(self, verdict):
        for order, way in self.orders:
            customer = order["customer"]
            is_paid = orders_of(self.site, customer)[0]["payment"] == "paid"
            said = self.site.conversation(customer)["messages"]
            verdict.paid += is_paid
            verdict.paid_wrongly += is_paid and way not in PAID
            verdict.left_unpaid += way in PAID and not is_paid
            verdict.paid_twice += sum("bien reçu" in message["text"] for message in said) > 1
        self.wave.close()
