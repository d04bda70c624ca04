"""What is particular to the web chat, where the shop can reach nobody who has left the page."""

from collections.abc import Sequence
from dataclasses import replace

from teranga.domain.messages import Inbound
from teranga.domain.phones import phone_in
from teranga.domain.profile import Profile
from teranga.domain.quoting import Quoting
from teranga.domain.text import tokens
from worker.commit import Decision
from worker.intake import Situation, says_stop

# "Merci de me rappeler sur ce numéro svp" is a number and nothing else.
_WORDS_AROUND_A_NUMBER = 8


def number_left(situation: Situation, messages: Sequence[Inbound], country: str) -> str | None:
    """Find the phone number that she gives while she waits for a person."""
    if situation.address.channel != "web" or not situation.ticket:
        return None
    return next(filter(None, (phone_in(m.text or "", country) for m in reversed(messages))), None)


def reply_to_stop(
    situation: Situation, messages: Sequence[Inbound], profile: Profile
) -> str | None:
    """Other channels' providers say this themselves, or forbid it."""
    may_speak = not (situation.ticket and situation.ticket.silences_bot)
    is_owed = situation.address.channel == "web" and may_speak and all(map(says_stop, messages))
    return profile.say("stopped", situation.language) if is_owed else None


def reply_to_number(situation: Situation, messages: Sequence[Inbound], say: Quoting) -> str | None:
    """Thank her for a number that is left for staff, and for nothing else."""
    text = " ".join(message.text or "" for message in messages)
    is_bare = "?" not in text and sum(map(str.isalpha, tokens(text))) <= _WORDS_AROUND_A_NUMBER
    phone = number_left(situation, messages, say.profile.country)
    return say("number_kept", phone=phone) if phone and is_bare and not situation.basket else None


def with_where_to_look(decision: Decision, situation: Situation, profile: Profile) -> Decision:
    """Add to the promise of a person that the reply comes to the chat."""
    if not (situation.address.channel == "web" and decision.reason and decision.reply):
        return decision
    return replace(
        decision, reply=f"{decision.reply}\n{profile.say('reply_here', decision.language)}"
    )
