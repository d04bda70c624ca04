"""Customers who buy while processes are killed. The lanterns run out; the candles never do."""

import itertools
from contextlib import suppress

import httpx

from tests.rig import meta
from tests.rig.buying import orders_of
from tests.rig.waiting import until

LANTERNS = 3
PRICES = f"Article,Prix,Stock\nLanterne,900,{LANTERNS}\nBougie,150,oui\n"


class Buyers:
    def __init__(self, site, post, payers):
        self.site, self.post, self.payers = site, post, payers
        self.said_yes = []
        self._numbers = itertools.count(2259900000000)
        (site.shop / "knowledge/chaos.csv").write_text(PRICES)

    def buy_until(self, is_over):
        while not is_over():
            self._buy(str(next(self._numbers)))

    def _buy(self, customer):
        self._write(customer, "je prends " + ("2 bougies", "une lanterne")[int(customer) % 2])
        if self._last_reply(customer)["asks"] != "place":
            return
        self._write(customer, "je passe chercher")
        if self._last_reply(customer)["asks"] == "confirm":
            self.said_yes.append(customer)
            self.post(self._write(customer, "oui"))  # the provider repeats it
            self._last_reply(customer)
            self._write(customer, "oui")  # and so does she
            for order in self.payers.again(lambda: [orders_of(self.site, customer)])[0]:
                self.payers.settle(order, self._write)

    def _write(self, customer, text):
        body = meta.envelope({"messages": [meta.message(customer, text)]})
        self.post(body)
        return body

    def _last_reply(self, customer):
        def settled():
            with suppress(httpx.HTTPError):
                return self.site.settled(customer)

        return until(settled, 120)["messages"][-1]

    def judge(self, verdict):
        """A yes ends as one order, as "sold out", or before a person."""
        lanterns = 0
        for customer in self.said_yes:
            orders = orders_of(self.site, customer)
            conversation = self.site.conversation(customer)
            is_told = any("rupture" in m["text"] for m in conversation["messages"])
            verdict.orders += len(orders)
            verdict.orders_lost += not (orders or is_told or conversation["ticket"])
            verdict.orders_doubled += len(orders[1:])
            lanterns += sum(order["lines"][0]["name"] == "Lanterne" for order in orders)
        self.payers.judge(verdict)
        verdict.oversold = max(0, lanterns - LANTERNS)
