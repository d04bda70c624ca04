"""Reads what an agent typed: a command, or words for a customer."""

import re
from dataclasses import dataclass
from typing import Literal

from teranga.domain.text import fold

Verb = Literal[
    "reply", "show", "take", "close", "release", "send", "approve", "reject", "keep", "ignore",
    "correct", "done", "list", "orders", "pause", "resume", "faq", "summary", "hours", "help",
    "away", "back",
]  # fmt: skip

_SPELLINGS: dict[Verb, str] = {
    "show": "voir show",
    "take": "prendre prends take",
    "close": "clore clos cloturer fermer close",
    "release": "liberer libere relacher release",
    "send": "envoyer send",
    "approve": "approuver approuve accepter valider approve accept",
    "reject": "refuser refuse rejeter reject",
    "keep": "garder keep",
    "ignore": "ignorer ignore",
    "correct": "corriger modifier edit",
    "done": "fait done",
    "list": "liste lister tickets list",
    "orders": "commandes orders",
    "pause": "pause",
    "resume": "reprendre reprise resume",
    "faq": "faq suggestions",
    "summary": "bilan summary",
    "hours": "horaires hours",
    "away": "absent absente away",
    "back": "present presente back",
    "help": "aide help menu start",
}
_VERBS = {word: verb for verb, words in _SPELLINGS.items() for word in words.split()}
_TAKE_NO_TARGET = {
    "list",
    "orders",
    "pause",
    "resume",
    "faq",
    "summary",
    "hours",
    "help",
    "away",
    "back",
}

_PLEASE = re.compile(r"(?i)[ ,]+(stp|svp|merci|please)[ .!]*$")
_NUMBER = r"(?P<number>[0-9]{1,15})"
_VERB_FIRST = re.compile(
    rf"/?(?P<word>[^\W\d_]+)(?:\s+(?P<sort>[#af]?) ?{_NUMBER})?(?:[\s:]+(?P<rest>\w.*?)|[\s.!]*)",
    re.IGNORECASE | re.DOTALL,
)
_TARGET_FIRST = re.compile(
    rf"(?P<sort>#|[af](?! )) ?{_NUMBER}(?:\s*:|[,.]?(?=\s|$))\s*(?:- )?(?P<rest>.*)",
    re.IGNORECASE | re.DOTALL,
)


@dataclass(frozen=True)
class Command:
    verb: Verb
    # "#" for a ticket, "a" for an approval, "f" for a suggestion, or "" for a bare number.
    sort: str = ""
    number: int | None = None
    text: str = ""


def read(typed: str) -> Command:
    """A word is a command only where it stands alone, so "Pause déjeuner à 13 h" is a reply."""
    typed = typed.strip()
    if found := _TARGET_FIRST.fullmatch(typed):
        sort, number, rest = found["sort"].lower(), int(found["number"]), found["rest"]
        verb = _VERBS.get(fold(_PLEASE.sub("", rest)).strip("/.! ")) if rest else "show"
        if verb and verb not in _TAKE_NO_TARGET and (verb != "done" or sort == "a"):
            return Command(verb, sort, number)
        if sort == "#":
            return Command("reply", sort, number, rest)
    plain = (
        typed
        if fold(typed).startswith(tuple(_SPELLINGS["correct"].split()))
        else _PLEASE.sub("", typed)
    )
    if (found := _VERB_FIRST.fullmatch(plain)) and (verb := _VERBS.get(fold(found["word"]))):
        if verb == "hours":
            return Command(verb, text=plain[found.end("word") :].strip(" :"))
        sort, rest = (found["sort"] or "").lower(), found["rest"] or ""
        target = int(found["number"]) if found["number"] else None
        held = verb == "send" and target and re.fullmatch(r"[0-9]{1,15}", rest)
        # "Fait" alone may be her answer to a customer.
        if (not rest or held or verb == "correct") and (verb != "done" or sort == "a"):
            return Command(verb, sort, target, rest)
    return Command("help") if typed == "?" else Command("reply", text=typed)
