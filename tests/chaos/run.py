"""One seeded run. The seed fixes the traffic and the kills, though not the system's timing."""

import random
import re
import sys
import threading
import time
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial

import httpx

from tests.chaos.buyers import Buyers
from tests.chaos.payers import Payers
from tests.chaos.verdict import judge
from tests.rig import meta
from tests.rig.messenger import Instagram, Messenger, said
from tests.rig.openai import last_said
from tests.rig.site import ROOT, TERANGA, free_port, in_letters
from tests.rig.waiting import until

SENDERS, BUYERS = 4, 4
MESSAGES_A_CUSTOMER = 25
REPEATED = 0.2
# Long enough for kills to fall inside model calls and sends.
MODEL_SECONDS, SEND_SECONDS = 0.05, 0.03


class Chaos:
    def __init__(self, site, messages, kills, seed, without=None, postgres=None):
        self.site, self.messages, self.kills, self.seed = site, messages, kills, seed
        site.environment |= {"TERANGA_CUSTOMER_MESSAGES_PER_MINUTE": "0", "TERANGA_SLOTS": "8"}
        self.postgres = postgres
        if postgres:
            site.environment["DATABASE_URL"] = postgres.new_database()
        self.payers = Payers(site)
        # Half of the senders write on these, and each reply's echo comes back.
        self.others = {2: Messenger(), 3: Instagram()}
        for provider in self.others.values():
            site.environment |= provider.settings
            provider.on_echo = partial(self._echo, provider.name)
        self.channels = {}
        self.ports = [site.port, free_port()]
        sabotaged = [sys.executable, "-m", "tests.chaos.sabotage", without]
        self.worker_command = [*(sabotaged if without else [TERANGA]), "worker"]
        self.accepted, self.model_calls = defaultdict(int), defaultdict(list)
        self.allowed = 0
        self.running = {}
        site.model.script("", self._timed, times=-1)
        self.providers = [site.meta, *self.others.values()]
        for provider in self.providers:
            provider.script("", lambda _: time.sleep(SEND_SECONDS), times=-1)

    def run(self, patience=90):
        client = self.client = httpx.Client(timeout=10)
        buyers = Buyers(self.site, lambda body: self._post(client, body), self.payers)
        for name in self.victims():
            self.start(name)
        with ThreadPoolExecutor(SENDERS + BUYERS) as pool:
            senders = [pool.submit(self._send, number) for number in range(SENDERS)]
            buying = [
                pool.submit(buyers.buy_until, lambda: all(s.done() for s in senders))
                for _ in range(BUYERS)
            ]
            try:
                self._kill_at_random(senders)
            finally:
                self.allowed = self.messages
            for sender in senders + buying:
                sender.result()
        with suppress(AssertionError):  # what never settles shows in the verdict
            until(self._drained, patience)
        conversations = {
            customer: self.site.conversation(customer, self.channels[customer])
            for customer in self.accepted
        }
        verdict = judge(self.accepted, conversations, self.providers, self.model_calls)
        for part in (client, *self.others.values()):
            part.close()
        buyers.judge(verdict)
        return verdict

    def victims(self):
        stores = ["redis", "postgres"] if self.postgres else ["redis"]
        return [*stores, "web 0", "web 1", "worker 0", "worker 1"]

    def start(self, name):
        kind, _, number = name.partition(" ")
        if kind == "redis":
            self.site.start_redis()
            self.running[name] = self.site.redis_server
        elif kind == "postgres":
            self.running[name] = self.postgres.start()
        elif kind == "web":
            port = self.ports[int(number)]
            self.running[name] = self.site.spawn(TERANGA, "web", PORT=str(port))
            until(lambda: self.site.listening(port))
        else:
            process = self.site.spawn(*self.worker_command, PYTHONPATH=str(ROOT))
            self.running[name] = self.site.wait_for(process)

    def _kill_at_random(self, senders):
        """Each kill falls inside its own stretch of the traffic, so none finds the system idle."""
        chance = random.Random(self.seed)
        stretch = self.messages / max(self.kills, 1)
        victims = []
        for number in range(self.kills):
            victims = victims or chance.sample(self.victims(), len(self.victims()))
            moment = (number + chance.uniform(0.3, 0.9)) * stretch
            self.allowed = (number + 1) * stretch
            until(lambda at=moment: self._total() >= at or any(s.done() for s in senders), 120)
            name = victims.pop()
            self.running[name].kill()
            self.running[name].wait()
            self.start(name)

    def _total(self):
        return sum(list(self.accepted.values()))

    def _send(self, sender):
        chance = random.Random(f"{self.seed} {sender}")
        count = len(range(sender, self.messages, SENDERS))
        customers = [f"221{sender}{n:07}" for n in range(max(1, count // MESSAGES_A_CUSTOMER))]
        bodies, customer, other = [], customers[0], self.others.get(sender)
        channel = other.name if other else "whatsapp"
        self.channels |= dict.fromkeys(customers, channel)
        with httpx.Client(timeout=10) as client:
            for _ in range(count):
                until(lambda: self._total() < self.allowed, 300)
                customer = customer if chance.random() < 0.3 else chance.choice(customers)
                name = in_letters(f"{customer}-{self.accepted[customer]}")
                bodies.append(
                    other.envelope(said(customer, f"echo {name}", name))
                    if other
                    else meta.envelope({"messages": [meta.message(customer, f"echo {name}", name)]})
                )
                self._post(client, bodies[-1], channel)
                self.accepted[customer] += 1
                if chance.random() < REPEATED:
                    self._post(client, chance.choice([bodies[-1], chance.choice(bodies)]), channel)
                time.sleep(chance.uniform(0, 0.15))  # about 45 messages a second in all

    def _echo(self, channel, body):
        """It usually beats the send's response, which waits for it a moment."""
        posting = threading.Thread(target=self._post, args=(self.client, body, channel))
        posting.start()
        posting.join(SEND_SECONDS)

    def _post(self, client, body, channel="whatsapp"):
        """As Meta does: again and again, until a 200."""

        def accepted():
            url = f"http://127.0.0.1:{random.choice(self.ports)}/webhooks/{channel}"
            with suppress(httpx.TransportError):
                return client.post(url, content=body, headers=meta.signed(body)).status_code == 200

        until(accepted, 120)

    def _timed(self, request):
        began = time.monotonic()
        time.sleep(MODEL_SECONDS)
        if customer := re.search(r"echo (\w+)-", last_said(request)):
            self.model_calls[customer[1]].append((began, time.monotonic()))

    def _drained(self):
        owed = self.site.sql("SELECT count(*) FROM messages WHERE due_at IS NOT NULL")[0][0]
        is_idle = not owed and not self.site.redis.keys("teranga:mail:*")
        if is_idle and not self.payers.are_looked_up():  # the next lookup need not be waited for
            self.site.sql("UPDATE transfers SET due_at = 0 WHERE due_at IS NOT NULL")
            return False
        return is_idle
