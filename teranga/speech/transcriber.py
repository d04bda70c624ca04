"""Keeps transcription from failing a turn, or from taking every slot."""

import logging
import threading
from collections.abc import Callable

from teranga.domain.media import File, MediaError, Transcript
from teranga.speech.sound import MAX_SECONDS, declared_seconds

log = logging.getLogger(__name__)


class Transcriber:
    """Never raises: None means that a person must listen."""

    def __init__(self, engine: Callable[[File], Transcript], places: int) -> None:
        self._engine = engine
        self._places = threading.BoundedSemaphore(places)

    def __call__(self, file: File) -> Transcript | None:
        if not self._places.acquire(blocking=False):
            log.warning("a voice note was not transcribed: too many are waiting")
            return None
        try:
            if declared_seconds(file.data) > MAX_SECONDS:
                raise MediaError("too long")
            return self._engine(file)
        except Exception as error:  # noqa: BLE001 - whatever the cause, a person takes over
            # Other errors may quote what the customer said.
            cause = error if isinstance(error, MediaError) else type(error).__name__
            log.warning("a voice note was not transcribed: %s", cause)
            return None
        finally:
            self._places.release()
