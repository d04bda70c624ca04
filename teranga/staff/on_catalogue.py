"""The shop, changed from an agent's phone: `prix rallonge 2750`, `fermé demain`."""

import math
import re

from teranga.domain.catalogue import Catalogue, Variant
from teranga.domain.edits import Edit, announced, day_named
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
# A price this many times higher or lower than today's is more likely a slip, and is asked again.
_FAR, _SURE = 3, " oui"


def obey(request: Request, typed: str) -> list[Card] | None:
    """None unless the text is such a command."""
    found = _FIRST_WORD.fullmatch(typed := _picked(request, typed))
    if not (found and (verb := _VERBS.get(fold(found[1])))):
        return None
    rest = found[2]
    if verb == "undo":
        return _undo(request, fold(rest))
    if verb == "closed" and ("?" in rest or re.search(r"(?i)#|ticket|commande", rest)):
        return None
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
        catalogue.find([words[1:].strip()])
        if words.startswith("=")
        else variants_named(words, catalogue)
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
    say, quoting = request.say, Quoting(request.say.profile)
    only_asks, is_sure = "?" in rest, rest.endswith(_SURE)
    rest = rest.removesuffix(_SURE).replace("?", "")
    words, price = _name_and_price(request, rest) if verb == "price" else (rest, None)
    word = {"price": "prix", "out": "rupture", "in": "dispo"}[verb]
    ending = "?" if only_asks else quoting.profile.currency.plain(price) if price else ""
    if isinstance(variant := meant(request, words, f"{word} {{}} {ending}".strip()), Card):
        return variant
    if only_asks or (verb == "price" and not price):
        return Card(f"{quoting.offer(variant)}\n{say('edit_help')}")
    request.require_owner()
    if price is None:
        return _set_stock(request, variant, verb)
    was = quoting.money(variant.price) if variant.price else "?"
    change = say("edited_price", name=variant.name, price=quoting.money(price), was=was)
    if not is_sure and abs(math.log(price / (variant.price or price))) > math.log(_FAR):
        again = Option(id=f"{word} ={variant.id} {ending}{_SURE}", title=say("button_sure"))
        return Card(f"{change}\n{say('far_price')}", [again])
    key = key_of(request.message)
    return _echo(
        request, request.editor.change("price", variant.id, price, request.agent, key), change
    )


def _set_stock(request: Request, variant: Variant, verb: str) -> Card:
    """Back on sale, a product has the count that its file gives, if it gives one."""
    filed = request.editor.shop().filed.by_id.get(variant.id)
    count = (variant.stock or (filed.stock if filed else None) or None) if verb == "in" else 0
    edit = request.editor.change("stock", variant.id, count, request.agent, key_of(request.message))
    told = request.say(f"edited_{verb}", name=variant.name)
    return _echo(request, edit, f"{told} {request.say('counted', count=count)}" if count else told)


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
    request.require_owner()
    say, edit = request.say, request.editor.announce(text, request.agent, key_of(request.message))
    told = announced(edit, say.profile, request.database.now())
    return _echo(
        request,
        edit,
        say(
            "announced",
            text=told,
            end=day_named(say.profile.day_at((edit.ends_at or 0) - 60), say.profile),
        ),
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
    request.require_owner()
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
