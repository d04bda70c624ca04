"""What a turn takes from the mailbox, with its files fetched and its voice notes transcribed."""

import logging
import threading
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field

from teranga.adapters.base import Adapter
from teranga.domain.limits import storable
from teranga.domain.media import File, MediaError, Transcript
from teranga.domain.messages import Inbound
from teranga.store.mailbox import Letter

# A turn holds its files in temporary ones. The rest of a large album waits for the next turn.
MAX_MEDIA_A_TURN = 4
# A transcriber reads a sound whole, so those far larger than a voice note take turns.
_LARGE_SOUND_BYTES, _LARGE_SOUND = 2_000_000, threading.Lock()

Transcriber = Callable[[File], Transcript | None]

log = logging.getLogger(__name__)


@dataclass
class Arrival:
    message: Inbound
    at: float
    files: list[File] = field(default_factory=list)

    @property
    def written_at(self) -> float:
        """A provider can deliver a message days after it was written."""
        sent_at = self.message.details.get("sent_at", "")
        return min(float(sent_at), self.at) if sent_at.isdecimal() else self.at


def for_one_turn(letters: Sequence[Letter]) -> Sequence[Letter]:
    with_media = [n for n, letter in enumerate(letters) if "media" in letter.body["details"]]
    return (
        letters[: with_media[MAX_MEDIA_A_TURN]] if len(with_media) > MAX_MEDIA_A_TURN else letters
    )


def arrivals_of(letters: Sequence[Letter]) -> list[Arrival]:
    """Each id once, in the order that it first came."""
    found: dict[str, Arrival] = {}
    for letter in letters:
        found.setdefault(letter.body["id"], Arrival(Inbound(**letter.body), letter.arrived_at))
    return list(found.values())


def fetch_media(arrival: Arrival, adapter: Adapter, transcriber: Transcriber | None) -> None:
    """Whatever fails here, the message is kept and reaches a person."""
    message = arrival.message
    try:
        arrival.files.extend(adapter.files(message))
    except Exception as error:  # noqa: BLE001
        cause = str(error) if isinstance(error, MediaError) else type(error).__name__
        log.warning("a file could not be fetched", extra={"channel": adapter.name, "cause": cause})
        message.details["media_error"] = cause
    spoken = message.kind == "audio" and len(arrival.files) == 1 and not message.text
    if not (transcriber and spoken):
        return
    with _LARGE_SOUND if arrival.files[0].size > _LARGE_SOUND_BYTES else nullcontext():
        heard = transcriber(arrival.files[0])
    if heard and heard.text.strip():
        message.text = storable(heard.text.strip())
        message.details["transcript"] = "sure" if heard.sure else "doubtful"
