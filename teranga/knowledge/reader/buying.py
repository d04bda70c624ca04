"""Decides what a sentence does with its goods: ask about them, buy them, or change them."""

from teranga.domain.moves import QUESTIONS, Move, MoveKind
from teranga.knowledge.local.frequencies import frequencies
from teranga.knowledge.local.lexicon import term, terms
from teranga.knowledge.reader.goods import DETERMINERS, Goods
from teranga.knowledge.reader.matching import Found
from teranga.knowledge.reader.mentions import DEFINITE
from teranga.knowledge.reader.notes import MAX_IDS, Notes
from teranga.knowledge.reader.sentences import Sentence

_ASKING: tuple[MoveKind, ...] = ("bargain", "cheapest", "total", "price", "list", "stock")
_PRONOUNS = {"en", "le", "la", "les", "l", "ca", "meme", "it", "them", "that", "ko"}
_SWAPPING = ("place", "plutot", "instead", "rather", "prefer", "remplace", "change", "trompe")
_KNOWN_WORD_FROM = 0.2
_JOINTS = {"et", "avec", "+", "plus", "ak", "and", "with"}


def read(notes: Notes, sentence: Sentence, goods: list[Found]) -> bool:
    """Add the sentence's moves on goods. Return whether it is about any."""
    if sentence.has("change", "remove") and notes.has_basket:  # "trop cher, mettez plutôt…"
        sentence.marks |= dict.fromkeys(sentence.at("bargain"), "filler")
    if sentence.has("bargain"):
        goods = [
            found for found in goods if not found.is_unlisted and found.mention.quantity is None
        ]
    goods = [*_also_the_subject(notes, sentence, goods), *goods] or _implied(notes, sentence)
    kind = _kind(notes, sentence, goods) if goods else None
    if kind is None or (
        kind in QUESTIONS and not _is_for_the_catalogue(notes, sentence, kind, goods)
    ):
        return bool(goods) and any(found.ids for found in goods)
    if kind == "add" and _is_only_talk(notes, sentence, goods):
        return True
    instead, removed = sentence.at("instead"), []
    for found in goods:
        ids, own = tuple(found.ids[:MAX_IDS]), _own_kind(sentence, found, goods, kind)
        if instead and 0 < found.mention.first - instead[-1] <= 3:
            removed += [Move("remove", ids)] if kind == "add" and not found.is_unlisted else []
        elif own is None:
            continue
        elif found.is_unlisted:
            _unlisted(notes, sentence, found, is_wanted=own == "add")
        elif own == "add":
            notes.moves.append(_purchase(notes, sentence, found))
        else:
            (removed if own == "remove" else notes.moves).append(Move(own, ids, found.quantity))
    notes.moves += removed  # last, so that what replaces a line can take its quantity
    return True


def _own_kind(
    sentence: Sentence, found: Found, goods: list[Found], kind: MoveKind
) -> MoveKind | None:
    """Tell the goods apart in "enlève le coca, mets un fanta", or "remplace le coca par…"."""
    first = found.mention.first
    if kind == "add" and sentence.has("change") and found is not goods[-1]:
        is_before = first < sentence.at("change")[0] < goods[-1].mention.first
        is_old = sentence.plain(found.mention.last + 1) in {"par", "contre"}
        return "remove" if is_old or (is_before and not found.is_counted) else kind
    if kind != "remove":
        return kind
    cues = [p for p in sentence.at("remove", "cancel", "buy", "more", "change") if p < first]
    if not cues:
        return None if goods[-1].mention.first > sentence.at("remove", "cancel")[0] else kind
    is_kept = sentence.between(cues[-1], first) & {"juste", "seulement", "mets", "met", "mettez"}
    is_kept = is_kept if found is not goods[0] or found.is_counted else set()
    return "add" if is_kept or sentence.marks[cues[-1]] not in {"remove", "cancel"} else kind


def _also_the_subject(notes: Notes, sentence: Sentence, goods: list[Found]) -> list[Found]:
    """The first of the two in "je le prends, avec une coque"."""
    talk, cues = notes.talk, sentence.at("buy")
    if not (goods and cues and talk.about) or notes.has_basket:
        return []
    is_named = any(not set(found.ids).isdisjoint(talk.about) for found in notes.goods)
    is_joined = sentence.between(cues[0], goods[0].mention.first) & _JOINTS
    return [Found.of(talk.about, talk.quantity)] if is_joined and not is_named else []


def _is_only_talk(notes: Notes, sentence: Sentence, goods: list[Found]) -> bool:
    """Whether a sentence with no quantity speaks of goods without ordering them."""
    if any(found.quantity is not None for found in goods) or not (left := sentence.left()):
        return False
    if not sentence.has("buy", "with", "more", "change", "instead") and notes.language != "en":
        return any(found.is_counted for found in notes.goods)
    is_long = len(left) > 1 and not (notes.has_basket or sentence.has("with"))
    return is_long and (sentence.is_question or notes.is_in_the_files(sentence))


def _implied(notes: Notes, sentence: Sentence) -> list[Found]:
    """The product of "je le prends" or "c'est combien ?", or one that the shop does not have."""
    talk, cues, left = notes.talk, sentence.at("price", "stock", "buy", "more"), sentence.left()
    is_a_yes = talk.asks == "confirm" and sentence.has("yes")
    if (
        not cues
        or is_a_yes
        or sentence.has("list", "other", "how", "cancel", "bargain")
        or (sentence.has("pick_up") and (notes.has_basket or not sentence.has("buy")))
        or (
            sentence.has("delivery")
            and (notes.has_basket or sentence.is_question or not sentence.has("buy"))
        )
    ):
        return []
    has_a_pronoun = any(
        sentence.plain(p + n) in _PRONOUNS for p in sentence.at("buy") for n in (0, 1)
    )
    if left and notes.matcher.shelves.labels:
        goods = Goods(notes.matcher, sentence, ())
        is_fronted = left[0] < cues[0] and not sentence.has("buy")
        found = goods.unlisted(cues[-1] + 1) or (goods.unlisted(0) if is_fronted else None)
        if (
            found
            and len([p for p in left if not found.mention.first <= p <= found.mention.last]) > 1
        ):
            return []  # so much else is said that it may be no product
        is_taken = has_a_pronoun or sentence.plain(cues[-1] + 1) in {"pour", ",", "mais", "quand"}
        if found or not sentence.has("buy") or (left[-1] > cues[-1] and not is_taken):
            return [found] if found else []
    if notes.goods or not talk.about:
        return []
    if not sentence.has("buy"):
        is_of_another = notes.has_basket or sentence.places or talk.topic in {"delivery", "other"}
        return [] if is_of_another else [Found.of(talk.about, None)]
    if notes.has_basket:
        return [Found.of(talk.about, None)] if has_a_pronoun else []
    lines = [Found.of(ids, quantity) for ids, quantity in talk.lines]
    return lines or [Found.of(talk.about, talk.quantity)]


def _kind(notes: Notes, sentence: Sentence, goods: list[Found]) -> MoveKind | None:
    """None if the goods are only the sentence's topic."""
    is_counted = any(found.is_counted for found in goods)
    if sentence.has("remove", "cancel") and (notes.has_basket or not sentence.is_question):
        return "remove"
    asked = next((cue for cue in _ASKING if sentence.has(cue)), None)
    if sentence.has("how") and asked in {None, "stock"} and not sentence.has("buy"):
        return None
    if sentence.has("delay") and sentence.says("combien") and not (asked or is_counted):
        return "details"
    is_sure = (
        not asked
        or asked == "stock"
        or (asked == "cheapest" and "?" not in sentence.text)
        or is_counted
        or sentence.places
    )
    if sentence.has("buy") and is_sure and not sentence.has("hypothesis", "bargain"):
        return "add"
    if asked == "total" or sentence.has("hypothesis") or (asked == "price" and is_counted):
        is_a_sum = any(found.quantity for found in goods) or (asked == "total" and goods[1:])
        return "total" if is_a_sum else "price"
    if asked:
        return asked
    if sentence.has("alarm") or (
        sentence.says("mon", "ma", "mes", "my") and not is_counted and not notes.has_basket
    ):
        return None
    is_bare = not sentence.left()
    if (
        sentence.has("more", "change", "instead")
        and "?" not in sentence.text
        and (notes.has_basket or is_bare or is_counted)
    ):
        return "add"
    return _kind_with_no_cue(notes, sentence, goods, is_counted=is_counted)


def _kind_with_no_cue(
    notes: Notes, sentence: Sentence, goods: list[Found], *, is_counted: bool
) -> MoveKind | None:
    talk, is_bare, first = notes.talk, not sentence.left(), goods[0].mention
    again: MoveKind = "stock" if talk.topic == "stock" else "price"
    # She may name the goods on one line, and ask their price on the next.
    is_asked = any(
        s.has("price", "total") and not s.left() for s in notes.sentences if s is not sentence
    )
    if is_asked and not (notes.is_buying or notes.has("buy") or sentence.is_question):
        return "total" if is_counted else "price"
    if sentence.is_question:
        return ("total" if is_counted else again) if is_bare else "details"
    goes_on = (
        "et" in sentence.between(-1, first.first)
        and talk.topic in QUESTIONS
        and not notes.has_basket
    )
    if goes_on and (talk.topic == "total" or not is_counted):
        return "total" if is_counted else again
    opens = not any(position < first.first for position in sentence.left())
    is_listed = any(found.quantity is not None for found in goods) and (
        opens or sentence.places or sentence.has("pick_up")
    )
    # In English a bare "large fries" is an order.
    is_phrased = notes.language == "en" and (
        first.options or len(sentence.words) > len(first.named_at)
    )
    is_wanted = (
        notes.is_buying
        or talk.asks == "product"
        or notes.has("buy")
        or sentence.has("yes", "pick_up")
    )
    if is_counted or is_listed or is_phrased or (is_wanted and (opens or notes.has_basket)):
        return "add"
    # Words of a language that is not known here do not hide a name said whole.
    is_foreign = all(
        frequencies().of(sentence.plain(p)) < _KNOWN_WORD_FROM for p in sentence.left()
    )
    return again if is_bare or (is_foreign and goods[0].is_whole) else None


def _is_for_the_catalogue(
    notes: Notes, sentence: Sentence, kind: MoveKind, goods: list[Found]
) -> bool:
    """Weigh a question that names a product against what the shop's other files say."""
    if all(found.is_unlisted for found in goods):
        named = {word for found in goods for word in terms(found.text)}
        known = set(terms(notes.judges.answer_to(sentence.text)))
        is_known = named <= known if goods[0].ids else not named.isdisjoint(known)
        is_sold = any(found.ids for found in goods) or notes.judges.is_shopping(sentence.text)
        return is_sold and not is_known
    if not (left := sentence.left()):
        return kind != "details" or notes.tells(goods[0].ids, {term("délai")})
    variants = notes.matcher.shelves.catalogue.find(goods[0].ids[:20])
    facts = " ".join(
        " ".join([*v.facts, v.description, "gros partir" * bool(v.tiers)]) for v in variants
    )
    if {term(sentence.plain(position)) for position in left} & set(terms(facts)):
        sentence.marks |= dict.fromkeys(left, "product")
        return True
    if notes.is_in_the_files(sentence) and kind != "bargain":
        notes.rest.append(sentence.text.strip())
        return kind in {"price", "total"} and any(found.is_whole for found in goods)
    if _is_of_a_part(notes, sentence, goods[0]):
        return False
    is_of_another = any(
        p < goods[0].mention.first and sentence.marks.get(p - 2) == "stock" for p in left
    )
    is_unnamed = not any(found.mention.names for found in goods)
    if kind == "details" or (kind in {"stock", "list"} and (is_of_another or is_unnamed)):
        return False
    is_plain = kind == "bargain" or any(found.is_counted for found in goods)
    is_plain |= kind == "price" and sentence.has("price") and _stands_clear(sentence, goods[0])
    return is_plain or notes.judges.is_shopping(sentence.text)


def _is_of_a_part(notes: Notes, sentence: Sentence, found: Found) -> bool:
    """Whether she asks for something of the product: "le prix de l'écran d'un iPhone 13"."""
    first = found.mention.first
    before = max((p for p in sentence.left() if p < first), default=-1)
    links = sentence.between(before, first)
    is_asked = before > 0 and sentence.has_before(before, "price")
    is_linked = not links.isdisjoint({"de", "d", "du", "pour"}) and links <= {"pour", *DETERMINERS}
    return is_asked and is_linked and not notes.matcher.is_generic(sentence.plain(before))


def _stands_clear(sentence: Sentence, found: Found) -> bool:
    """Whether the other words only say who she is, or what it is for."""
    first, last = found.mention.first, found.mention.last
    return all(
        "," in sentence.between(p, first) if p < first else "pour" in sentence.between(last, p)
        for p in sentence.left()
    )


def _unlisted(notes: Notes, sentence: Sentence, found: Found, *, is_wanted: bool) -> None:
    if is_wanted and not found.ids and notes.is_in_the_files(sentence):
        return  # "je veux une facture"
    quantity = (found.quantity or 1) if is_wanted else None
    notes.moves.append(Move("unlisted", tuple(found.ids[:MAX_IDS]), quantity, found.text))
    sentence.marks |= dict.fromkeys(range(found.mention.first, found.mention.last + 1), "product")
    notes.unexplained += [] if found.ids else [sentence.text.strip()]


def _purchase(notes: Notes, sentence: Sentence, found: Found) -> Move:
    ids, quantity = tuple(found.ids[:MAX_IDS]), _quantity(notes, sentence, found)
    priced = [v for v in notes.matcher.shelves.catalogue.find(ids) if v.price and v.available]
    if sentence.has("cheapest") and priced:
        least = min(variant.price or 0 for variant in priced)
        ids = tuple(variant.id for variant in priced if variant.price == least)
    if sentence.has("more"):
        return Move("more", ids, quantity)
    is_a_detail = found.mention.is_a_size and found.quantity is None
    objects = sentence.has("no") and not sentence.has("with")
    if sentence.has("change", "instead") or (notes.has_basket and (objects or is_a_detail)):
        names_the_old = any(
            not found.mention.first <= p <= found.mention.last for p in sentence.at("product")
        )
        is_a_swap = (
            any(word.plain.startswith(_SWAPPING) for word in sentence.words) and not names_the_old
        )
        return Move("set", ids, quantity, "instead" if is_a_swap else "")
    return Move("add", ids, quantity)


def _quantity(notes: Notes, sentence: Sentence, found: Found) -> float | None:
    """Take "la glacière" as one. "Du riz" and "les paniers" leave it to be asked."""
    talk, is_the_subject = notes.talk, set(found.ids) <= set(notes.talk.about)
    if found.quantity is not None or found.spare:
        return found.quantity
    if notes.has_basket and (
        is_the_subject or not found.mention.names or sentence.has("change", "instead", "no")
    ):
        return None
    if talk.quantity and is_the_subject:
        return talk.quantity
    before = sentence.plain(found.mention.first - 1)
    near = {
        sentence.plain(position + step) for position in sentence.at("buy") for step in (-1, 0, 1)
    }
    is_one = before in DEFINITE if found.text else bool(near & {"le", "la", "l", "it", "ko"})
    return 1 if is_one or (notes.language == "en" and before != "some") else None
