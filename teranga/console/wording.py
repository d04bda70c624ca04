"""Words the console's sentences and times."""

from dataclasses import dataclass
from datetime import datetime
from zoneinfo import ZoneInfo

from teranga.domain.wording import locale

LANGUAGES = ("fr", "en")


@dataclass(frozen=True)
class Wording:
    language: str
    timezone: ZoneInfo
    now: float

    def say(self, key: str, /, **values: object) -> str:
        """A key with no sentence, such as a plugin's channel, is shown by its last part."""
        sentence = locale(self.language, __package__).get(key)
        return key.partition(".")[2] or key if sentence is None else sentence.format(**values)

    def moment(self, seconds: float) -> str:
        then, today = (datetime.fromtimestamp(at, self.timezone) for at in (seconds, self.now))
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
