"""The sentences that staff read on their phones, in the shop's language."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime

from teranga.domain.approvals import Approval
from teranga.domain.messages import Inbound, Message, Option
from teranga.domain.orders import Order
from teranga.domain.profile import Profile
from teranga.domain.text import one_line
from teranga.domain.tickets import Ticket
from teranga.domain.wording import locale

_BUTTON_LENGTH = 20


@dataclass(frozen=True)
class Card:
    """One message to her phone. Each button's id is the command that it stands for."""

    text: str
    buttons: Sequence[Option] = ()
    # What she means if she quotes it.
    ticket: Ticket | None = None
    approval: Approval | None = None
    order: Order | None = None
    lesson_id: int | None = None
    # The `seq` of the last customer's message that it shows.
    shows: int | None = None
    # Her own text, kept until she says whom it is for.
    holds: str | None = None


@dataclass(frozen=True)
class Wording:
    profile: Profile

    def __call__(self, key: str, **values: object) -> str:
        return locale(self.profile.language, __package__)[key].format(**values)

    def label(self, name: str) -> str:
        """Name one of an approval's values. A program may give one any name."""
        return locale(self.profile.language, __package__).get(f"arg_{name}", name)

    def buttons(self, target: str, *verbs: str) -> list[Option]:
        return [
            Option(id=f"{verb} {target}".strip(), title=self(f"button_{verb}")) for verb in verbs
        ]

    def moment(self, at: float) -> str:
        moment = datetime.fromtimestamp(at, self.profile.timezone)
        return f"{self.profile.weekday(moment)} {moment:%H:%M}"

    def who(self, about: Ticket | Approval | Order) -> str:
        if about.channel == "web" and about.name:
            return one_line(about.name, 40)
        number = one_line(about.customer.removeprefix("whatsapp:"), 24)
        return f"{one_line(about.name, 40)} ({number})" if about.name else number

    def content(self, message: Message | Inbound) -> str:
        """A message as text, whatever its kind."""
        details = message.details
        parts = [self(f"kind_{message.kind}")] if message.kind != "text" else []
        parts += [
            details[key] for key in ("filename", "summary", "name", "address") if key in details
        ]
        if "latitude" in details:
            parts.append(f"{details['latitude']},{details.get('longitude')}")
        if details.get("transcript") == "doubtful":
            parts.append(self("doubtful"))
        about = (
            details.get(key) for key in ("product_name", "product", "quoted", "advert", "link")
        )
        subject = next((self("about", text=one_line(text, 80)) for text in about if text), "")
        return " ".join([*parts, message.text or "", subject]).strip()

    def quote(self, message: Message, length: int) -> str:
        return f"« {one_line(self.content(message), length)} »"


def in_quotes(texts: Sequence[str]) -> str:
    return ", ".join(f"« {text} »" for text in texts)


def ticket_button(verb: str, ticket: Ticket, argument: str = "") -> Option:
    title = one_line(f"#{ticket.id} {ticket.name or ''}", _BUTTON_LENGTH)
    return Option(id=f"{verb} #{ticket.id} {argument}".strip(), title=title)
