"""Turns the talk to what a message refers to."""

from collections.abc import Sequence

from langchain_core.messages import AnyMessage

from graphs import marks
from teranga.domain.basket import Talk
from teranga.knowledge.local.model import LocalModel


def talk_for(
    message: AnyMessage, history: Sequence[AnyMessage], local: LocalModel, language: str
) -> Talk:
    """Under an advert that names no product, "c'est combien ?" is not about the last one."""
    talk, subject = marks.talk(history), marks.subject(message)
    if subject is None:
        return talk
    last = next((past.text for past in reversed(history) if past.type == "ai"), "")
    if subject["text"] and last.startswith(subject["text"].removesuffix("…")):
        return talk  # she answers the question that it asks
    named = local.shop.catalogue.by_reference.get(subject["reference"])
    about = [named.id] if named else subject["about"] or _named(subject["text"], local, language)
    if talk.asks and talk.asks not in {"product", "variant", "quantity"} and not about:
        return talk
    return talk if about and about == talk.about else Talk(about=about, place=talk.place)


def _named(text: str, local: LocalModel, language: str) -> list[str]:
    """The variants of the first line that names any: a headline says more than its blurb."""
    for line in text.splitlines()[:4]:
        moves = local.reader.read(f"prix {line}", language).moves
        if ids := [id_ for move in moves if move.kind != "unlisted" for id_ in move.ids]:
            return list(dict.fromkeys(ids))
    return []
