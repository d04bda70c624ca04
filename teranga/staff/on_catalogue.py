"""The shop, changed from an agent's phone: `prix rallonge 2750`, `fermé demain`."""

import math
import re

from teranga.domain.catalogue import Catalogue, Variant
from teranga.domain.edits import Edit, EditKind, announced
from teranga.domain.messages import Option
from teranga.domain.quoting import Quoting
from teranga.domain.text import fold, one_line
from teranga.knowledge.naming import variants_named
from teranga.review.refusals import NotFoundError
from teranga.staff.request import Request, key_of
from teranga.staff.wording import Card
from teranga.store import staff_messages

_VERBS = {
    "prix": "price", "price": "price",
    "rupture": "out", "epuise": "out", "soldout": "out",
    "dispo": "in", "disponible": "in", "available": "in",
    "avis": "announce", "annonce": "announce", "notice": "announce",
    "ferme": "closed", "fermee": "closed", "fermes": "closed",
    "fermeture": "closed", "closed": "closed",
    "annuler": "undo", "annule": "undo", "defaire": "undo", "undo": "undo",
}  # fmt: skip
_FIRST_WORD = re.compile(
    r"(?s)\s*(?:(?:nous sommes|on est|boutique) )?([^\W\d_]+)[\s:]*(.*?)[\s.!]*", re.IGNORECASE
)
# A WhatsApp list has ten rows.
MAX_CHOICES = 10
# A bare "annuler" is for an edit that she made this lately, and a bare number for such a list.
_LATELY_SECONDS = 1800


def obey(request: Request, typed: str) -> list[Card] | None:
    """None unless the text is such a command."""
    found = _FIRST_WORD.fullmatch(typed := _picked(request, typed))
    if not (found and (verb := _VERBS.get(fold(found[1])))):
        return None
    rest = found[2]
    if verb == "undo":
        return _undo(request, fold(rest))
    if verb == "closed" or (verb == "announce" and rest):
        return [_announce(request, typed if verb == "closed" else rest)]
    return [_change(request, verb, rest) if rest else Card(request.say("edit_help"))]


def meant(request: Request, words: str, command: str) -> Variant | Card:
    """The one product that she names, or else the question to ask her. `command` has a `{}`."""
    say, shop = request.say, request.editor.shop()
    found = _named(words, shop.catalogue)
    if len(found) == 1:
        return found[0]
    if not found:
        return Card(say("no_product", name=one_line(words, 60)))
    offered = list(enumerate(found[:MAX_CHOICES], start=1))
    lines = [f"{n}. {Quoting(shop.profile).offer(one, short=True)}" for n, one in offered]
    lines += ["…"] * (len(found) > MAX_CHOICES)
    buttons = [
        Option(id=command.format(f"={x.id}"), title=one_line(x.name, 72)) for _, x in offered
    ]
    return Card("\n".join([say("which_product"), *lines]), buttons)


def _named(words: str, catalogue: Catalogue) -> list[Variant]:
    return (
        catalogue.find([words[1:]]) if words.startswith("=") else variants_named(words, catalogue)
    )


def _picked(request: Request, typed: str) -> str:
    """Read a number as that line's button, under a list of products that she was just sent."""
    if not re.fullmatch(r"[1-9]0?", typed.strip()):
        return typed
    with request.database.read() as connection:
        last = request.quoted or staff_messages.latest(connection, request.agent, kind="answer")
    is_fresh = last and request.arrived_at - last.created_at < _LATELY_SECONDS
    options = [o["id"] for o in last.options if " =" in o["id"]] if last and is_fresh else []
    return options[int(typed) - 1] if int(typed) <= len(options) else typed


def _change(request: Request, verb: str, rest: str) -> Card:
    kind: EditKind = "price" if verb == "price" else "stock"
    say, quoting = request.say, Quoting(request.say.profile)
    words, value = (
        _name_and_price(request, rest) if kind == "price" else (rest, 0 if verb == "out" else None)
    )
    price = quoting.profile.currency.plain(value) if value else ""
    word = {"price": "prix", "out": "rupture", "in": "dispo"}[verb]
    if isinstance(before := meant(request, words, f"{word} {{}} {price}".strip()), Card):
        return before
    if kind == "price" and not value:
        return Card(f"{quoting.offer(before)}\n{say('edit_help')}")
    edit = request.editor.change(kind, before.id, value, request.agent, key_of(request.message))
    if kind == "stock":
        return _echo(request, edit, say(f"edited_{verb}", name=before.name))
    was = quoting.money(before.price) if before.price else "?"
    return _echo(
        request,
        edit,
        say("edited_price", name=before.name, price=quoting.money(value or 0), was=was),
    )


def _name_and_price(request: Request, text: str) -> tuple[str, int | None]:
    """In "riz 25 500", 25 may be a size: take the reading that is nearest to today's price."""
    words, shop = re.sub(r"\s[:=]\s|:", " ", text).split(), request.editor.shop()
    readings = []
    for cut in range(max(len(words) - 5, 1), len(words)):
        name, price = " ".join(words[:cut]), shop.profile.currency.parse(" ".join(words[cut:]))
        if price:
            gaps = [abs(math.log(price / (x.price or price))) for x in _named(name, shop.catalogue)]
            readings.append((min(gaps, default=math.inf), name, price))
    # All of it may be a name, such as "marmite 10": then she only asks.
    if not readings or _named(text, shop.catalogue):
        return text, None
    return min(readings)[1:]


def _announce(request: Request, text: str) -> Card:
    say, edit = request.say, request.editor.announce(text, request.agent, key_of(request.message))
    told = announced(edit, say.profile, request.database.now())
    return _echo(
        request, edit, say("announced", text=told, end=say.moment((edit.ends_at or 0) - 60))
    )


def _echo(request: Request, edit: Edit, text: str) -> Card:
    say, name = request.say, f"M{edit.id}"
    return Card(f"{text}\n{say('how_to_undo', name=name)}", say.buttons(name, "undo"))


def _undo(request: Request, rest: str) -> list[Card] | None:
    say, quoted = request.say, request.quoted.options if request.quoted else []
    named = re.fullmatch(
        r"(?:undo )?m ?([0-9]{1,15})", rest or "".join(fold(o["id"]) for o in quoted)
    )
    if rest and not named:
        return None
    hers = request.editor.history(1, agent=request.agent)
    ids = (
        [int(named[1])]
        if named
        else [x.id for x in hers if request.arrived_at - x.created_at < _LATELY_SECONDS]
    )
    try:
        edit = request.editor.undo(ids[0] if ids else 0)
    except NotFoundError:
        return [Card(say("nothing_to_undo"))]
    now = request.editor.shop().catalogue.find([edit.variant or ""])
    state = [Quoting(say.profile).offer(variant) for variant in now]
    return [Card("\n".join([say("undone", name=f"M{edit.id}"), *state]))]
