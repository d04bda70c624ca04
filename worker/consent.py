"""Whether a customer is willing to be written to."""

from collections.abc import Iterable

from teranga.domain.messages import Inbound
from teranga.domain.text import tokens

_STOP = (["stop"], ["arret"], ["stopall"], ["unsubscribe"])
_START = (["start"], ["unstop"], ["debut"])


def says_stop(message: Inbound) -> bool:
    """Only as a whole message: "stop, je me suis trompé" is not an opt-out."""
    return message.kind == "text" and not message.notice and tokens(message.text or "") in _STOP


def is_opted_out(was: bool, arrived: Iterable[Inbound], *, needs_start: bool) -> bool:
    for message in arrived:
        if message.notice == "opt_out" or says_stop(message):
            was = True
        elif message.notice == "opt_in" or tokens(message.text or "") in _START:
            was = False
        elif not message.notice:
            was = was and needs_start
    return was
