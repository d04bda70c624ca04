"""Reads a sentence that names no goods: a yes, a no, a number from a list, a wish to stop."""

from teranga.domain.moves import Move, MoveKind
from teranga.knowledge.local.lexicon import term
from teranga.knowledge.reader.notes import MAX_IDS, Notes
from teranga.knowledge.reader.sentences import Sentence

_ORDINALS = {"premier": 1, "premiere": 1, "first": 1, "deuxieme": 2, "second": 2, "troisieme": 3}
_HEDGES = {"mais", "but", "pas", "sauf", "si", "not", "abord", "ne"}
# After a price, these are only polite.
_POLITE = {
    "ok",
    "okay",
    "d",
    "accord",
    "merci",
    "super",
    "top",
    "thanks",
    "great",
    "entendu",
    "bien",
    "tres",
}


def picked(notes: Notes) -> Move | None:
    """A bare number after a numbered list picks from it."""
    offered = notes.talk.offered
    said = [word for sentence in notes.sentences for word in sentence.words if word.key]
    said = [word for word in said if word.plain not in {"numero", "choix", "option", "number"}]
    if len(said) != 1 or notes.has("buy", "price"):
        return None
    number = int(said[0].plain) if said[0].plain.isdecimal() else _ORDINALS.get(said[0].plain, 0)
    if not 0 < number <= len(offered):
        return None
    return Move("add" if notes.has_basket else "price", (offered[number - 1],))


def read(notes: Notes, sentence: Sentence) -> None:
    talk, left = notes.talk, sentence.left()
    is_calm = len(left) <= 3 and not (sentence.is_question and not sentence.has("buy"))
    if sentence.has("cancel") and is_calm:
        is_explicit = sentence.plain(sentence.at("cancel")[0]).startswith(("annul", "cancel"))
        notes.moves.append(Move("cancel", text="order" if is_explicit else ""))
    elif sentence.has("repeat") and is_calm:
        notes.moves.append(Move("repeat"))
    elif sentence.has("bargain") and talk.about and not sentence.has("cheapest"):
        notes.moves.append(Move("bargain", tuple(talk.about)))
    elif sentence.has("later") and is_calm and (talk.asks or talk.about):
        notes.moves.append(Move("later"))
    elif not left and (question := _question(notes, sentence)):
        notes.moves.append(question)
    elif sentence.is_question and (ids := _described(notes, sentence)):
        sentence.marks |= dict.fromkeys(left, "product")
        notes.moves += [] if notes.goods else [Move("details", ids)]
    elif not left and not notes.goods and _only_wishes(sentence):
        kind: MoveKind = (
            "deny" if sentence.has("change") else "confirm" if talk.asks == "confirm" else "add"
        )
        notes.moves.append(Move(kind))
    elif not (sentence.is_question or sentence.has("with")):
        _yes_or_no(notes, sentence)


def _question(notes: Notes, sentence: Sentence) -> Move | None:
    talk, shelves = notes.talk, notes.matcher.shelves
    is_of_delivery = sentence.places or sentence.has("delivery")
    if notes.is_buying and (
        sentence.has("total") or (sentence.has("price") and not is_of_delivery)
    ):
        return Move("total")
    if notes.goods or sentence.has("delivery") or not shelves.labels:
        return None
    if sentence.has("total") and talk.about:
        return Move("total" if talk.quantity else "price", tuple(talk.about), talk.quantity)
    if not (cues := sentence.at("list", "cheapest")):
        return None
    is_narrow = sentence.has("cheapest") or sentence.plain(cues[0]).startswith(("quel", "which"))
    near = shelves.kin(talk.about if is_narrow else ())
    variants = shelves.catalogue.find(near)
    if sentence.has("cheapest") and len({v.product_id for v in variants}) == 1:
        # She has seen this product's prices, and wants another of its kind.
        shelf = shelves.catalogue.by_category.get("".join(variants[0].categories[-1:]), [])
        near = {v.id for v in shelf} if variants[0].categories and talk.topic != "list" else near
    ids = sorted(near, key=shelves.order.__getitem__)
    if is_narrow and not (ids or sentence.has("cheapest")):
        return None
    return Move("cheapest" if sentence.has("cheapest") else "list", tuple(ids[:MAX_IDS]))


def _described(notes: Notes, sentence: Sentence) -> tuple[str, ...]:
    """The goods being talked about, if their own facts answer it: "et la garantie ?"."""
    ids = tuple(notes.goods[-1].ids if notes.goods else notes.talk.about)
    asked = {term(sentence.plain(position)) for position in sentence.left()}
    asked |= {term("délai")} if sentence.has("delay") and not sentence.has("delivery") else set()
    return ids if asked and notes.tells(ids, asked) else ()


def chats(notes: Notes) -> Move | None:
    """A message that only praises the shop, or says who she is, needs no person."""
    words = {word.plain for sentence in notes.sentences for word in sentence.words}
    left = sum(len(sentence.left()) for sentence in notes.sentences)
    is_asked = any(sentence.is_question for sentence in notes.sentences)
    does_more = notes.has("alarm", "buy", "price", "stock", "delivery", "how", "other", "no")
    if notes.has_basket or is_asked or does_more or words & _HEDGES:
        return None
    if notes.has("praise") and left <= 5:
        return Move("later")
    return Move("add") if notes.has("herself") and left <= 2 and not notes.goods else None


def _only_wishes(sentence: Sentence) -> bool:
    """Whether it says no more than "je veux commander", or "je veux changer"."""
    is_more = sentence.places or sentence.has("delivery", "pick_up", "yes", "price")
    is_asked = sentence.is_question and sentence.has("change")
    return sentence.has("buy", "change") and not (is_more or is_asked)


def _yes_or_no(notes: Notes, sentence: Sentence) -> None:
    talk, left = notes.talk, sentence.left()
    if talk.topic == "later" and not talk.asks:  # after "I'll think", only a plain word counts
        is_awaited = any(word.plain.startswith(("confirm", "valid")) for word in sentence.words)
    else:
        is_awaited = bool(talk.asks or notes.has_basket or talk.topic == "ordered")
    unmarked = {word.plain for p, word in enumerate(sentence.words) if p not in sentence.marks}
    if not is_awaited or sentence.has("alarm"):
        return
    if sentence.has("no"):
        notes.moves += [Move("deny")] if len(left) < 2 else []
    elif sentence.has("yes") and not unmarked & _HEDGES and len(left) <= 4:
        is_polite = {sentence.plain(p) for p in sentence.at("yes")} <= _POLITE or sentence.says(
            "merci"
        )
        if notes.has_basket or is_polite or not talk.about or talk.topic == "unlisted":
            notes.moves.append(Move("confirm"))
        else:
            lines = [Move("add", tuple(ids), quantity) for ids, quantity in talk.lines]
            notes.moves += lines or [Move("add", tuple(talk.about), talk.quantity)]
