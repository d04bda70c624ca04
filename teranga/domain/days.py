"""Finds the days that a sentence names: "demain", "lundi", "le 5/1", "3 janvier"."""

import re
from datetime import date, timedelta
from functools import cache

from babel.dates import get_day_names, get_month_names

from teranga.domain.text import fold

_AHEAD = {"aujourd'hui": 0, "aujourdhui": 0, "today": 0, "apres-demain": 2, "apres demain": 2}
_AHEAD |= {"demain": 1, "tomorrow": 1}


def days_in(text: str, today: date) -> list[tuple[slice, date]]:
    """Each with its place in the text. A day with no year is its next occurrence."""
    # Letter by letter, so that places in the folded text are places in hers.
    plain = "".join(fold(letter)[:1] or " " for letter in text)
    found: list[tuple[slice, date]] = []
    weekdays, months = _names()
    for match in _pattern().finditer(plain):
        day: date | None = today + timedelta(_AHEAD.get(match["near"] or "", 0))
        if match["number"]:
            month = int(match["month"] or months.get(match["named"], 0))
            coming = (today + timedelta(ahead) for ahead in range(366))
            day = next(
                (d for d in coming if d.day == int(match["number"]) and month in {0, d.month}), None
            )
        elif match["weekday"]:
            after = found[-1][1] if found else today
            day = after + timedelta((weekdays[match["weekday"]] - after.weekday()) % 7)
        found += [(slice(*match.span()), day)] if day else []
    return found


def last_day_in(text: str, today: date) -> date:
    """The last that it names, or that a length such as "3 jours" reaches; else today."""
    plain, days = fold(text), [day for _, day in days_in(text, today)]
    sunday = today + timedelta(6 - today.weekday())
    if length := re.search(r"\b(\d\d?|une?|a) (jour|day|semaine|week)s?\b(?! sur)", plain):
        count = int(length[1]) if length[1].isdigit() else 1
        span = count * (7 if length[2] in {"semaine", "week"} else 1)
        days.append(min(days, default=today) + timedelta(span - 1))
    elif re.search(r"semaine prochaine|next week\b", plain):
        days.append(sunday + timedelta(7))
    elif re.search(r"week.?end|cette semaine|this week", plain):
        days.append(sunday)
    return max([today, *days])


@cache
def _names() -> tuple[dict[str, int], dict[str, int]]:
    weekdays, months = (
        {fold(name): n for code in ("fr", "en") for n, name in names("wide", locale=code).items()}
        for names in (get_day_names, get_month_names)
    )
    return weekdays, months


@cache
def _pattern() -> re.Pattern[str]:
    weekday, month = ("|".join(names) for names in _names())
    year, near = r"(?:[/ ]20\d\d)?", "|".join(_AHEAD)
    # With no such word before it, "7/7" or "1/2" is no date.
    follows = r"(?<=\b[ad]u )|(?<=until )|(?<=\bon )"
    lead = rf"(?:(?:le|{weekday}) |{follows}|(?=\d\d?(?:er)? (?:{month})))"
    after = rf"(?:/(?P<month>\d\d?)| (?P<named>{month})|(?= *(?:$|[,.]| au | et | inclus)))"
    forms = (
        rf"{lead}(?P<number>\d\d?)(?:er)?{after}{year}",
        rf"(?P<near>{near})(?: (?:{weekday}))?",
        rf"(?P<weekday>{weekday})",
    )
    return re.compile(rf"\b(?:{'|'.join(forms)})\b")
