"""Cuts a message into the things that it says or asks."""

import re
from dataclasses import dataclass

from teranga.knowledge.local.lexicon import content_words, standardise

MAX_PARTS = 5

_SENTENCE = re.compile(r"(?<=[?!\n])(?![?!])|(?<=[^\W\d]{3}\.) ")
_JOINT = re.compile(r"(?i),? (?:et aussi|et puis|et|and also|and|te|ak|sinon|aussi|\+) |, ")


_ASKS = re.compile(
    r"(?i)\b(combien|prix|où|ou(?=\W*$)|quand|quel(le)?s?|comment|est-ce|where|when|how|do you)\b"
    r"|^\W*(vous|peut-on|je peux) .*\?"
)


@dataclass(frozen=True)
class Part:
    text: str
    # It stands alone as a question, so leaving it unanswered would be ignoring the customer.
    is_question: bool = False


def sentences(message: str) -> list[Part]:
    pieces = [piece.strip() for piece in _SENTENCE.split(message) if _says_something(piece)]
    size = -(-len(pieces) // MAX_PARTS) or 1
    joined = (" ".join(pieces[start : start + size]) for start in range(0, len(pieces), size))
    return [Part(text, text.endswith("?")) for text in joined]


def questions(message: str) -> list[Part]:
    """Its sentences or, if it has only one, the two sides of an "et"."""
    found = sentences(message)
    if len(found) != 1:
        return found
    joints = sorted(_JOINT.finditer(message), key=lambda joint: (joint[0] == ", ", -joint.start()))
    for joint in joints:
        sides = message[: joint.start()], message[joint.end() :]
        if all(len(side.split()) > 1 and _says_something(side) for side in sides):
            return [Part(side, bool(_ASKS.search(standardise(side)))) for side in sides]
    return found


def _says_something(piece: str) -> bool:
    spelled = standardise(piece)
    return bool(content_words(spelled)) or bool(_ASKS.search(spelled))
