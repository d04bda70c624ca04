"""Reads a message, sentence by sentence, and reconciles what they do."""

from collections.abc import Callable

from teranga.domain.basket import Talk
from teranga.domain.moves import QUESTIONS, Alarm, Move, Reading
from teranga.knowledge.reader import buying, delivery, replies
from teranga.knowledge.reader.goods import DETERMINERS, Goods
from teranga.knowledge.reader.matching import Matcher
from teranga.knowledge.reader.notes import Judges, Notes
from teranga.knowledge.reader.places import Places
from teranga.knowledge.reader.sentences import Sentence, sentences_of
from teranga.knowledge.reader.shelves import Shelves
from teranga.knowledge.reader.words import words_of

MAX_SENTENCES = 60
# With more words than this left over, even a purchase may well be a complaint that no cue shows.
_FEW_WORDS = 4


class Reader:
    def __init__(self, shelves: Shelves, is_generic: Callable[[str], bool], judges: Judges) -> None:
        self.shelves, self._places = shelves, Places(shelves.catalogue)
        self._matcher, self._judges = Matcher(self.shelves, is_generic), judges

    def place_in(self, text: str) -> str:
        """The delivery place that a text names, or ""."""
        found = self._places.find(words_of(text, "fr"), expected=True)
        return found[0].place if found else ""

    def read(
        self, message: str, language: str, talk: Talk | None = None, *, has_basket: bool = False
    ) -> Reading:
        talk, catalogue = talk or Talk(), self.shelves.catalogue
        sentences = list(sentences_of(message, language, self.shelves, self._places, talk))
        if not (catalogue.variants or catalogue.zones) or len(sentences) > MAX_SENTENCES:
            return Reading(rest=message, unexplained=message, alarm="loud")
        notes = Notes(self._matcher, self._judges, talk, has_basket, sentences, language)
        if picked := replies.picked(notes):
            return Reading((picked,))
        addresses = [delivery.is_an_address(notes, sentence) for sentence in sentences]
        named = []
        for sentence, is_address in zip(sentences, addresses, strict=True):
            named.append(
                [] if is_address else Goods(self._matcher, sentence, talk.about).named(notes.goods)
            )
            notes.goods += named[-1]
        if chat := replies.chats(notes):
            is_praise = chat.kind == "later"
            return Reading((chat,)) if is_praise else Reading((chat,), "", message, "faint")
        for sentence, is_address, goods in zip(sentences, addresses, named, strict=True):
            count = len(notes.moves)
            if is_address:
                delivery.read_address(notes, sentence)
                continue
            if not (has_goods := buying.read(notes, sentence, goods)):
                replies.read(notes, sentence)
            delivery.read(notes, sentence, has_goods=has_goods)
            _keep_what_is_left(notes, sentence, acted=len(notes.moves) > count)
        is_idle = not (has_basket or talk.asks or talk.topic == "ordered")
        if is_idle and {move.kind for move in notes.moves} == {"address"}:  # "à la maison"
            return Reading(rest=message, unexplained=message, alarm="loud")
        alarm = _alarm(notes)
        unexplained = "\n".join(notes.unexplained) or (message if alarm == "loud" else "")
        return Reading(_reconciled(notes), "\n".join(notes.rest), unexplained, alarm)


def _alarm(notes: Notes) -> Alarm:
    """How hard the router must look for a complaint. The plainer the purchase, the less."""
    left = sum(len(s.left()) for s in notes.sentences if s.text.strip() in notes.unexplained)
    bought = [move for move in notes.moves if move.ids and move.kind not in QUESTIONS]
    is_plain = notes.has_basket or (bought and (notes.has("buy", "pick_up") or notes.names_a_place))
    is_unlisted = any(move.kind == "unlisted" and not move.ids for move in notes.moves)
    room = _FEW_WORDS if is_plain else 1
    # A number and a product, with no word of buying: "2 savons étaient vides".
    is_doubtful = (left and not is_plain) if bought else is_unlisted
    if notes.has("alarm") or left > room + 2 * bool(bought) or is_doubtful:
        return "loud"
    is_loose = not is_plain and (notes.goods or notes.has("buy"))
    return "faint" if left > room or is_loose or (left and not notes.has_basket) else "none"


def _keep_what_is_left(notes: Notes, sentence: Sentence, *, acted: bool) -> None:
    """Keep as a note, or pass on to the shop's other files, whatever no move explains."""
    left, text = sentence.left(), sentence.text.strip()
    if text in notes.rest or not left:
        asks = sentence.has("price", "stock", "delay", "pick_up", "delivery", "change", "list")
        is_lost = asks and not (acted or notes.goods or notes.moves)
        is_lost |= not acted and sentence.says("vous") and sentence.says("ou")
        if is_lost and text not in notes.rest and (sentence.is_question or not notes.is_buying):
            notes.rest.append(text)
        notes.unexplained += [text] if text in notes.rest else []
        return
    is_a_question = sentence.is_question and not (acted and sentence.has("buy"))
    is_a_wish = acted or notes.goods or notes.talk.asks == "confirm" or sentence.has("with")
    if notes.is_buying and is_a_wish and not is_a_question and Move("place") not in notes.moves:
        notes.moves += [Move("note", text=note)] if (note := _note(sentence, left)) else []
    elif not acted:
        notes.rest.append(text)
    if not (acted and sentence.has_before(left[0], "with")):
        notes.unexplained.append(text)


def _note(sentence: Sentence, left: list[int]) -> str:
    """What comes before the goods is a greeting, unless it is itself a thing: "du pain et…"."""
    start = min(sentence.at("product", "yes", "no", "buy"), default=-1)
    kept = [p for p in left if p > start or sentence.plain(p - 1) in {"du", "des", "un", "une"}]
    if not kept or (
        len(kept) == 1
        and sentence.has("yes")
        and sentence.plain(kept[0] - 1) not in DETERMINERS | {"pour"}
    ):
        return ""
    first = max((p for p in sentence.at("with") if p < kept[0]), default=kept[0])
    first -= sentence.plain(first - 1) in {"pour", "pas", "no", "bien", "avant", "for"}
    return sentence.typed(first, kept[-1])


def _reconciled(notes: Notes) -> tuple[Move, ...]:
    """Drop what another move overrules, and join the lines of one address."""
    kinds = {move.kind for move in notes.moves}
    buys = any(move.kind in {"add", "set", "more"} and move.ids for move in notes.moves)
    overruled: set[str] = {"cancel", "bargain", "later"} if buys else set()
    if kinds - {"confirm", "deny", "note", "total"} or notes.rest:
        overruled |= {"confirm", "deny"}
    overruled |= {"confirm"} if "deny" in kinds else set()
    moves = [
        m
        for m in notes.moves
        if m.kind not in {*overruled, "address"} and not (buys and m == Move("add"))
    ]
    lines = [move.text for move in notes.moves if move.kind == "address"]
    return (*moves, Move("address", text=", ".join(lines))) if lines else tuple(moves)
