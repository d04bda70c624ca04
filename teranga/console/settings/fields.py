"""The forms that edit `shop.toml`: their fields, and what typing in them does to the file."""

from collections.abc import Mapping, MutableMapping
from decimal import Decimal, InvalidOperation
from itertools import takewhile
from typing import Any

from babel.core import get_global
from pydantic import ValidationError
from tomlkit import TOMLDocument

from teranga.domain.hours import OpeningHours
from teranga.domain.limits import FieldError, storable
from teranga.domain.profile import Profile
from teranga.domain.text import as_typed

# Each form's fields, by their paths in the file.
SECTIONS = {
    "shop": ("name", "country", "hours"),
    "payment": ("payment.cash", "payment.wave", "payment.orange_money", "payment.other"),
    "service": ("reply_within_hours", "idle_minutes", "summary_hour", "timezone"),
    "team": ("assign", "max_open", "ask_rating"),
    "bot": ("language", "take_orders", "instructions"),
}
# The forms that edit a whole table, as rows of a key and a text.
TABLES = ("urgent", "canned", "wording.fr", "wording.en")
SWITCHES = {"payment.cash", "take_orders", "ask_rating"}
_NUMBERS = {"max_open", "reply_within_hours", "idle_minutes", "summary_hour"}
# Of a country's several zones, Babel's first can be a remote one.
_MAIN_ZONES = {"CD": "Africa/Kinshasa", "CA": "America/Toronto", "US": "America/New_York"}


def shown(profile: Profile, path: str) -> Any:
    """A setting as its field holds it; a table as a dict."""
    value: Any = profile
    for name in path.split("."):
        value = value.get(name, {}) if isinstance(value, dict) else getattr(value, name)
    if path in SWITCHES:
        return "yes" if value else "no"
    if path in _NUMBERS:
        return f"{value:g}" if value else ""
    return value if path in TABLES else value.line if path == "hours" else str(value)


def apply(document: TOMLDocument, section: str, typed: Mapping[str, str]) -> list[str]:
    """Change only what she changed, and say what. A bad value is a `FieldError`."""
    changed = _rows(document, section, typed) if section in TABLES else {}
    for path in SECTIONS.get(section, ()):
        text = storable(as_typed(typed.get(path, "")))
        if path in typed and text != as_typed(typed.get(f"was.{path}", "\0")):
            _set(document, path, text)
            changed[path] = text
            _check(document, path)
    return [f"{name} = {text}" for name, text in changed.items()]


def _set(document: TOMLDocument, path: str, text: str) -> None:
    *parents, name = path.split(".")
    table = _table(document, parents)
    if path == "hours":
        hours, table = OpeningHours.typed(text).root if text else {}, _table(document, [name])
        # A later line overrides an earlier one, so only lines that stay in order are kept.
        in_order = takewhile(lambda pair: pair[0] == pair[1], zip(table, hours, strict=False))
        for days in table.keys() - dict(in_order):
            del table[days]
        table.update(hours)
    elif path in _NUMBERS:
        table[name] = _number(path, text) if text or path != "summary_hour" else False
    elif text or path != "name":
        table[name] = text == "yes" if path in SWITCHES else text
    else:
        raise FieldError(path)
    if path == "country" and document.get("timezone") not in (
        zones := get_global("territory_zones").get(text, ["UTC"])
    ):
        document["timezone"] = _MAIN_ZONES.get(text, zones[0])


def _rows(document: TOMLDocument, path: str, typed: Mapping[str, str]) -> dict[str, str]:
    """A row whose key is emptied goes."""
    table, changed = _table(document, path.split(".")), {}
    rows = {
        row: [
            storable(as_typed(typed.get(f"{part}.{row}", "")))
            for part in ("key", "text", "was.key", "was.text")
        ]
        for row in (name.removeprefix("key.") for name in typed if name.startswith("key."))
    }
    for key, _, was_key, _ in rows.values():
        if key != was_key:
            table.pop(was_key, None)
    for row, (key, text, was_key, was_text) in rows.items():
        if (key, text) == (was_key, was_text):
            continue
        if not (key or was_key) or (key != was_key and key in table):
            raise FieldError(f"key.{row}")
        if key:
            table[key] = text
        changed[f"{path}.{key or was_key}"] = text if key else ""
        _check(document, f"text.{row}")
    return changed


def _table(document: TOMLDocument, names: list[str]) -> MutableMapping[str, Any]:
    table: MutableMapping[str, Any] = document
    for name in names:
        table = table.setdefault(name, {})
    return table


def _number(path: str, text: str) -> float:
    try:
        number = Decimal(text.replace(",", ".").rstrip("h "))
        return int(number) if number == int(number) else float(number)
    except (InvalidOperation, ValueError, OverflowError):
        raise FieldError(path) from None


def _check(document: TOMLDocument, field: str) -> None:
    try:
        Profile.model_validate(document.unwrap())
    except ValidationError:
        raise FieldError(field) from None
