"""Tells a customer's rating of a closed ticket from a new question."""

import re
from collections.abc import Callable, Sequence

from teranga.domain.messages import Inbound
from teranga.domain.quoting import Quoting
from teranga.domain.tickets import Ticket
from teranga.review import ratings
from worker.commit import Decision
from worker.intake import Situation

_WITHIN_SECONDS = 7 * 24 * 3600
_MARK = re.compile(
    r"(?i)([1-5])( ?(?:/|sur|out of) ?5| [ée]toiles?| stars?)?"
    r"(?:\W+(?:merci|thanks)(?: beaucoup)?)?\W*"
)


def about_rating(
    situation: Situation,
    messages: Sequence[Inbound],
    history: Callable[[], Sequence[Ticket]],
    say: Quoting,
) -> Decision | None:
    """A bare digit counts only just after the question, and "5/5" unless another was asked."""
    found = _MARK.fullmatch(" ".join(message.text or "?" for message in messages).strip())
    if not found or situation.ticket:
        return None
    said = [message for message in situation.recent if message.author != "customer"]
    is_asked = bool(said) and ratings.QUESTION in said[-1].details
    # After "Quel jour ?", it is the second of May.
    is_an_answer = situation.basket or (
        said and said[-1].author == "agent" and "?" in (said[-1].text or "")
    )
    if not (is_asked or (found[2] and not is_an_answer)):
        return None
    last, mark = next(iter(history()), None), int(found[1])
    if not last or situation.arrived_at - (last.closed_at or 0) > _WITHIN_SECONDS:
        return None
    reply = say("rated_badly" if mark <= ratings.BAD else "rated")
    return Decision(reply, "simple", "answered", rating=(last, mark))
