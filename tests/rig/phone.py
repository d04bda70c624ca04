"""An agent on her own WhatsApp, and a site with every channel that staff can use."""

from contextlib import contextmanager
from functools import cached_property

from config.settings import Settings
from teranga.app.parts import Parts
from teranga.domain.messages import CHORE_CHANNEL, Address
from teranga.staff.accounts import Accounts
from teranga.store.mailbox import DUE, Mailboxes
from tests.rig.browser import PASSWORD, Desk
from tests.rig.meta import text_of
from tests.rig.payments import PayDunya, Wave
from tests.rig.site import Site, new_customer
from tests.rig.telegram import Telegram
from tests.rig.twilio import Twilio
from tests.rig.waiting import until

SETTINGS = """summary_hour = false
payment = { orange_money = "07 00 00 00 01" }
urgent = { "fuite de gaz" = "Fermez le robinet et aérez." }
"""


class PhoneSite(Site):
    def __init__(self, folder):
        self.telegram, self.twilio = Telegram(), Twilio()
        template = {"TERANGA_WHATSAPP__TEMPLATE": "relance"}
        self.wave, self.paydunya = Wave(), PayDunya()
        others = self.telegram.settings | self.twilio.settings | self.wave.settings
        super().__init__(folder, **others, **self.paydunya.settings, **template)
        self.profile = (self.shop / "shop.toml").read_text() + SETTINGS
        (self.shop / "shop.toml").write_text(self.profile)

    def __exit__(self, *_):
        super().__exit__()
        for part in (self.telegram, self.twilio, self.wave, self.paydunya, self.parts.database):
            part.close()

    @cached_property
    def parts(self):
        url = self.environment.get("DATABASE_URL")
        return Parts(Settings(data_dir=self.data, shop_dir=self.shop, DATABASE_URL=url))

    @property
    def accounts(self):
        return Accounts(self.parts.database)

    def post(self, channel, webhook):
        headers = dict(webhook.headers)
        return self.api.post(f"/webhooks/{channel}", content=webhook.body, headers=headers)

    def wake(self, chore):
        address = Address(CHORE_CHANNEL, chore)
        Mailboxes(self.redis).wake(address)
        until(lambda: self.redis.zscore(DUE, address.key) is None)

    @contextmanager
    def console(self, name):
        with Desk(self, name) as desk:
            assert desk.log_in().status_code == 303
            yield desk

    def suggestions(self, kind="faq"):
        return self.api.get("/v1/suggestions", params={"kind": kind}).json()["suggestions"]

    def reset(self):
        for account in self.accounts.listed():
            self.accounts.remove(account.name)
        for status in ("open", "claimed"):
            for ticket in self.api.get(f"/v1/tickets?status={status}").json()["tickets"]:
                last = self.handled(ticket["customer"], ticket["channel"])["messages"][-1]
                self.act(ticket["id"], "close", ticket["agent"] or "awa", seen=last["id"])
        self.sql("DELETE FROM lessons")
        (self.shop / "shop.toml").write_text(self.profile)


class Phone:
    def __init__(self, site, name, role="owner", **account):
        self.site, self.name, self.number = site, name, new_customer()
        site.accounts.add(name, PASSWORD, whatsapp=f"+{self.number}", role=role, **account)
        self._read = set()

    def at_work(self):
        """Her message opens WhatsApp's window."""
        self.say("aide")
        self.hears("liste")
        return self

    def say(self, text, quoting=None, **fields):
        context = {"context": {"id": quoting["id"]}} if quoting else {}
        return self.site.write(self.number, text, **context, **fields)

    def send(self, kind, data, media_type, quoting=None, **fields):
        file = {"id": self.site.meta.host(data, media_type), **fields}
        self.say(None, quoting, type=kind, **{kind: file})

    def tap(self, sent, title):
        buttons = [button["reply"] for button in sent["interactive"]["action"]["buttons"]]
        [reply] = [button for button in buttons if button["title"].startswith(title)]
        content = {"type": "button_reply", "button_reply": reply}
        self.say(None, sent, type="interactive", interactive=content)

    @property
    def received(self):
        return self.site.meta.sent_to(self.number)

    def hears(self, *words):
        """The next message that holds them all, with its `words`."""

        def found():
            unread = (sent for sent in self.received if sent["id"] not in self._read)
            return next((s for s in unread if all(word in text_of(s) for word in words)), None)

        try:
            sent = until(found, 30)
        except AssertionError:
            raise AssertionError(f"no {words} in {list(map(text_of, self.received))}") from None
        self._read.add(sent["id"])
        return sent | {"words": text_of(sent)}

    def all_sent(self):
        """All her texts, once whatever was owed before now has left."""
        self.say("horaires")
        self.hears("Écrivez par exemple : horaires")
        return [text_of(sent) for sent in self.received][:-1]
