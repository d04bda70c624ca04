"""Wires the settings to a transcriber. The web process never imports this."""

import os
from collections.abc import Callable
from importlib.util import find_spec

from config.settings import NO_KEY, SettingError, Settings
from teranga.domain.media import File, Transcript
from teranga.speech.local import LocalWhisper
from teranga.speech.model_files import model_folder
from teranga.speech.transcriber import Transcriber

_MOST_NOTES = 4


def build_transcriber(settings: Settings) -> Callable[[File], Transcript | None] | None:
    key = os.environ.get("OPENAI_API_KEY")
    provider, _, model = settings.transcriber_name.partition(":")
    if provider == "off":
        return None
    # A note holds its slot while it waits, so half of them are kept for other customers.
    places = max(1, min(_MOST_NOTES, settings.slots // 2))
    if provider == "openai":
        if not (key or os.environ.get("OPENAI_BASE_URL")):
            raise SettingError("OPENAI_API_KEY is missing, and TERANGA_TRANSCRIBER asks for OpenAI")
        from teranga.speech.hosted import HostedTranscriber  # `openai` takes 40 MB

        return Transcriber(HostedTranscriber(model, key or NO_KEY), places)
    if not find_spec("faster_whisper"):
        raise SettingError("TERANGA_TRANSCRIBER needs a package: pip install 'teranga[whisper]'")
    if not model_folder(model):
        raise SettingError(
            "TERANGA_TRANSCRIBER must name whisper:tiny, whisper:base, whisper:small, "
            "or a folder with model.bin and tokenizer.json"
        )
    return Transcriber(LocalWhisper(model), places)
