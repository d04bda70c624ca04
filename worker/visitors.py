"""What is particular to the web chat, where the shop can reach nobody who has left the page."""

from collections.abc import Sequence
from dataclasses import replace

from teranga.domain.messages import Inbound
from teranga.domain.phones import phone_in
from teranga.domain.profile import Profile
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


def own_reply(situation: Situation, messages: Sequence[Inbound], profile: Profile) -> str | None:
    """Answer a STOP, or a number left for staff. Neither is for the graph."""
    if situation.address.channel != "web" or (situation.ticket and situation.ticket.silences_bot):
        return None
    language = situation.language
    if all(map(says_stop, messages)):
        return profile.say("stopped", language)
    text = " ".join(message.text or "" for message in messages)
    is_bare = "?" not in text and sum(map(str.isalpha, tokens(text))) <= _WORDS_AROUND_A_NUMBER
    phone = number_left(situation, messages, profile.country)
    is_expected = phone and is_bare and not situation.basket
    return profile.say("number_kept", language, phone=phone) if is_expected else None


def with_where_to_look(decision: Decision, situation: Situation, profile: Profile) -> Decision:
    """Add to the promise of a person that the reply comes to the chat."""
    if not (situation.address.channel == "web" and decision.reason and decision.reply):
        return decision
    return replace(
        decision, reply=f"{decision.reply}\n{profile.say('reply_here', decision.language)}"
    )
