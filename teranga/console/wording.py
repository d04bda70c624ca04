"""Words the console's sentences and times."""

from dataclasses import dataclass
from datetime import datetime

from teranga.domain.money import Currency
from teranga.domain.profile import Profile
from teranga.domain.wording import locale


@dataclass(frozen=True)
class Wording:
    language: str
    profile: Profile
    now: float

    def say(self, key: str, /, **values: object) -> str:
        """A key with no sentence, such as a plugin's channel, is shown by its last part."""
        sentence = locale(self.language, __package__).get(key)
        return key.partition(".")[2] or key if sentence is None else sentence.format(**values)

    def money(self, amount: int, currency: str | None = None) -> str:
        shown = (Currency(currency) if currency else self.profile.currency).show(
            amount, self.language
        )
        return shown.replace(" ", "\N{NO-BREAK SPACE}")

    def moment(self, seconds: float) -> str:
        then, today = (
            datetime.fromtimestamp(at, self.profile.timezone) for at in (seconds, self.now)
        )
        day = "" if then.date() == today.date() else "%d/%m "
        return then.strftime(("%d/%m/%Y " if then.year != today.year else day) + "%H:%M")

    def since(self, seconds: float) -> str:
        return self._length(self.now - seconds)

    def until(self, seconds: float) -> str:
        return self._length(seconds - self.now)

    def _length(self, seconds: float) -> str:
        minutes = int(max(seconds, 0) // 60)
        if minutes < 120:
            return f"{minutes or '< 1'} min"
        hours = minutes // 60
        return f"{hours} h" if hours < 48 else self.say("inbox.days", count=hours // 24)
