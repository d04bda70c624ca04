"""Messages that stop before their point: "je voulais savoir", "vous livrez à"."""

import re
from collections.abc import Sequence
from dataclasses import replace

from teranga.domain.messages import Inbound
from teranga.domain.quoting import Quoting
from teranga.domain.text import tokens
from teranga.knowledge.local.lexicon import lines, standardise
from worker.commit import Decision
from worker.intake import Situation

# In the details of the reply that invites her to go on.
UNFINISHED = "unfinished"
_PAUSE_SECONDS = 300
_MAX_WORDS, _FEW_WORDS = 12, 3
# "C'est fermé la", "il y en a", "j'en veux un".
_MAY_END = {"la", "a", "un", "une", "avec"}
_LEADS, _FILLERS, _DANGLING = (frozenset(tokens(line)) for line in lines("fragments"))


def is_a_preamble(text: str) -> bool:
    """Whether it only says that a question is coming."""
    return bool(_LEADS & _empty_words(text))


def has_a_subject(messages: Sequence[Inbound]) -> bool:
    return any(message.details.keys() & {"advert", "product"} for message in messages)


def is_cut_short(text: str) -> bool:
    """Whether its last word calls for another, or it has said nothing yet."""
    words, is_ended = tokens(text), re.search(r"([?!]|[^.]\.|\blà)\s*$", text.lower())
    dangles = 0 < len(words) <= _MAX_WORDS and words[-1] in _DANGLING
    if dangles and words[-1] in _MAY_END and words[_FEW_WORDS:]:
        dangles = words[-2] in _DANGLING
    return not is_ended and (dangles or bool(_empty_words(text)))


def _empty_words(text: str) -> set[str]:
    """All its words if none of them says anything, and else none."""
    words = set(tokens(standardise(text))) if len(text) < 10 * _MAX_WORDS else set()
    return words if words <= _LEADS | _FILLERS | _DANGLING else set()


def go_on(say: Quoting, instead_of: Decision | None = None) -> Decision:
    asked = Decision(say("go_on"), "simple", "clarified", details={UNFINISHED: True})
    return replace(asked, usage=instead_of.usage) if instead_of else asked


def completed(messages: Sequence[Inbound], situation: Situation) -> list[Inbound]:
    """Join to her words the fragments that she was invited to finish.

    Under an advert, "puis-je en savoir plus ?" says no more than opening the chat does.
    """
    if has_a_subject(messages) and is_a_preamble(" ".join(m.text or "" for m in messages)):
        return [replace(m, details=m.details | {"opens": "yes"}) for m in messages]
    begun: list[str] = []
    for past in reversed(situation.recent):
        is_old = situation.arrived_at - past.created_at > _PAUSE_SECONDS
        if is_old or not (past.author == "customer" or UNFINISHED in past.details):
            break
        if past.author == "customer" and not _empty_words(past.text or ""):
            begun.insert(0, past.text or "")
    first, *rest = messages
    if not (begun and first.text and UNFINISHED in situation.recent[-1].details):
        return [*messages]
    return [replace(first, text=" ".join([*begun, first.text])), *rest]
