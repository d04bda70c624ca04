"""What `shop.toml` says of the shop."""

from datetime import date, datetime
from math import inf
from string import Formatter
from typing import Annotated, Literal, Self
from zoneinfo import ZoneInfo

from babel.numbers import format_decimal
from babel.units import format_unit
from phonenumbers import SUPPORTED_REGIONS
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator

from teranga.domain.hours import OpeningHours
from teranga.domain.likeness import telling_words
from teranga.domain.limits import storable
from teranga.domain.money import Currency
from teranga.domain.text import one_line
from teranga.domain.tickets import Priority, Reason, rank
from teranga.domain.wording import Language, locale


def _placeholders(sentence: str) -> set[str]:
    return {name for _, name, _, _ in Formatter().parse(sentence) if name is not None}


def _beginnings(text: str) -> set[str]:
    """So that "fuit" and "fuites" are both "fuite"."""
    return {word[:4] for word in telling_words(text)}


Url = Annotated[str, Field(pattern=r"^https?://\S+$")]


# What an owner may say that a column holds.
Role = Literal[
    "name", "variant", "price", "wholesale", "stock", "category", "other_names", "detail",
    "place", "delay", "private",
]  # fmt: skip


class Endpoints(BaseModel):
    """The shop's own system, if it has one."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    orders: Url | None = None
    payments: Url | None = None
    refund: Url | None = None
    change_order: Url | None = None


class Paying(BaseModel):
    """How a customer pays, other than through a provider's checkout."""

    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)

    cash: bool = True
    # Each is the shop's own number or link.
    wave: str = Field("", max_length=200)
    orange_money: str = Field("", max_length=200)
    # Any other way, as a sentence.
    other: str = Field("", max_length=300)


class Triage(BaseModel):
    """What a ticket gets from its reason."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    team: str | None = Field(None, min_length=1, max_length=40)
    priority: Priority = "normal"

    @classmethod
    def typed(cls, team: str | None, priority: Priority | None) -> Self:
        """None leaves a value unset, and an empty team clears it."""
        given = {} if team is None else {"team": one_line(storable(team), 40) or None}
        return cls.model_validate(given | ({"priority": priority} if priority else {}))


class Delays(BaseModel):
    """For the tickets of one priority, in opening hours."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    reply_hours: float | None = Field(None, gt=0, le=24 * 30)
    resolve_hours: float | None = Field(None, gt=0, le=24 * 30)


class Profile(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = "Teranga"
    language: Annotated[Language, BeforeValidator(lambda code: str(code).lower())] = "fr"
    country: Annotated[str, BeforeValidator(lambda code: str(code).upper())] = Field(
        "SN", pattern="^[A-Z]{2}$"
    )
    timezone: ZoneInfo = ZoneInfo("UTC")
    reply_within_hours: float = Field(24, gt=0, le=24 * 30)
    idle_minutes: float = Field(30, gt=0)
    assign: Literal["manual", "in_turn"] = "manual"
    max_open: int = Field(5, ge=1)
    ask_rating: bool = False
    reasons: dict[Reason, Triage] = {}
    deadlines: dict[Priority, Delays] = {}
    hours: OpeningHours = OpeningHours({})
    # The hour at which staff's phones get the day's summary, or false for none.
    summary_hour: Literal[False] | Annotated[int, Field(ge=1, le=23)] = 20
    # Replies that agents insert with a tap, by title.
    canned: dict[str, str] = {}
    endpoints: Endpoints = Endpoints()
    # Added to the hosted model's system prompt.
    instructions: str = Field("", max_length=4000)
    take_orders: bool = True
    payment: Paying = Paying()
    # By their phrases, with commas between: the topics that call staff at once, and their answers.
    urgent: dict[str, str] = {}
    # By a file's name, then by a column's: the roles that overrule those which were guessed.
    columns: dict[str, dict[str, Role]] = {}
    wording: dict[Language, dict[str, str]] = {}

    @field_validator("country")
    @classmethod
    def _only_known_countries(cls, country: str) -> str:
        if country not in SUPPORTED_REGIONS:
            raise ValueError("it must be a country's two-letter code, such as SN or CI")
        return country

    @field_validator("wording")
    @classmethod
    def _only_known_sentences(
        cls, wording: dict[Language, dict[str, str]]
    ) -> dict[Language, dict[str, str]]:
        for language, sentences in wording.items():
            for key, sentence in sentences.items():
                if key not in locale(language):
                    raise ValueError(f"there is no sentence named {key}")
                allowed = _placeholders(locale(language)[key]) | {"shop", "hours", "delay"}
                if unknown := _placeholders(sentence) - allowed:
                    raise ValueError(f"{key} cannot use {{{min(unknown)}}}")
        return wording

    @property
    def currency(self) -> Currency:
        return Currency.of(self.country)

    def urgent_answer(self, message: str) -> str | None:
        """None unless the message holds all the words of an urgent topic's phrase."""
        said = _beginnings(message)
        for topic, answer in self.urgent.items():
            if any(words and words <= said for words in map(_beginnings, topic.split(","))):
                return answer
        return None

    def day_at(self, now: float) -> date:
        return datetime.fromtimestamp(now, self.timezone).date()

    def weekday(self, day: date, language: Language | None = None) -> str:
        return locale(language or self.language)["weekdays"].split()[day.weekday()]

    def deadline(self, now: float) -> float:
        """When a customer who writes now is promised a person: the delay runs from the opening."""
        return self.hours.next_open(now, self.timezone) + self.reply_within_hours * 3600

    def timing(self, since: float, reason: Reason, priority: Priority) -> dict[str, float | None]:
        """A ticket's deadlines and rank. No priority delays a reply past what was promised."""
        delays = self.deadlines.get(priority, Delays())
        reply_by, resolve_by = (
            hours and self.hours.after(since, hours, self.timezone)
            for hours in (delays.reply_hours, delays.resolve_hours)
        )
        deadline = min(self.deadline(since), reply_by or inf)
        ranked = rank(deadline, reason, priority)
        return {"deadline": deadline, "resolve_by": resolve_by, "rank": ranked}

    @property
    def cap(self) -> float:
        """How many tickets an agent is given. A shop that has not asked for a cap has none."""
        is_asked = self.assign == "in_turn" or "max_open" in self.model_fields_set
        return self.max_open if is_asked else inf

    def handover(self, key: str, language: Language | None, now: float) -> str:
        """The sentence that promises a person, which says so if the shop is closed."""
        opens = self.hours.next_open(now, self.timezone)
        if opens == now:
            return self.say(key, language)
        moment = datetime.fromtimestamp(opens, self.timezone)
        day = self.weekday(moment, language)
        closed = self.say("closed", language, day=day, time=f"{moment:%H:%M}")
        return f"{self.say(key, language)} {closed}"

    def say(self, key: str, language: Language | None = None, **values: object) -> str:
        language = language or self.language
        sentence = self.wording.get(language, {}).get(key) or locale(language)[key]
        hours = (
            format_decimal(self.reply_within_hours, locale=language)
            if "{hours}" in sentence
            else ""
        )
        delay = self._delay(language) if "{delay}" in sentence else ""
        if self.name.lower().startswith("chez "):
            sentence = sentence.replace("chez {shop}", "{shop}")
        return sentence.format(shop=self.name, hours=hours, delay=delay, **values)

    def _delay(self, language: Language) -> str:
        hours = self.reply_within_hours
        count, unit = (hours, "hour") if hours == int(hours) else (round(hours * 60), "minute")
        return " ".join(format_unit(count, f"duration-{unit}", "short", locale=language).split())
