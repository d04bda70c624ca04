"""Transcribes through OpenAI's audio API, or a server that speaks it."""

from statistics import fmean

from openai import APIStatusError, OpenAI, omit

from teranga.domain.media import File, MediaError, Transcript
from teranga.speech.doubt import Segment, judged
from teranga.speech.sound import MAX_SECONDS, extension

_TIME_LIMIT = 30
# Two minutes at 256 kbit/s: it bounds the bill for formats whose length is not read first.
_MAX_BYTES = 4_000_000


class HostedTranscriber:
    def __init__(self, model: str, key: str) -> None:
        self._model = model
        self._client = OpenAI(api_key=key, timeout=_TIME_LIMIT, max_retries=0)

    def __call__(self, file: File) -> Transcript:
        if not (suffix := extension(file.media_type)):
            raise MediaError("unknown format")
        if len(file.data) > _MAX_BYTES:
            raise MediaError("too long")
        # The API tells the format from the name. Given a language, it would force Wolof into it.
        note = f"note.{suffix}", file.data
        try:
            return self._by_whisper(note) if "whisper" in self._model.lower() else self._heard(note)
        except APIStatusError as error:
            raise MediaError(f"HTTP {error.status_code}") from None

    def _heard(self, note: tuple[str, bytes]) -> Transcript:
        heard = self._client.audio.transcriptions.create(
            model=self._model,
            file=note,
            response_format="json",
            include=["logprobs"] if self._model.startswith("gpt-") else omit,
        )
        scores = [token.logprob for token in heard.logprobs or [] if token.logprob is not None]
        languages = None if heard.languages is None else [found.code for found in heard.languages]
        return judged(heard.text, languages, [Segment(fmean(scores))] if scores else [])

    def _by_whisper(self, note: tuple[str, bytes]) -> Transcript:
        heard = self._client.audio.transcriptions.create(
            model=self._model, file=note, response_format="verbose_json"
        )
        # Other servers leave out fields that OpenAI always gives.
        if float(getattr(heard, "duration", None) or 0) > MAX_SECONDS:
            raise MediaError("too long")
        segments = [
            Segment(segment.avg_logprob, segment.no_speech_prob or 0)
            for segment in heard.segments or []
            if segment.avg_logprob is not None
        ]
        language = getattr(heard, "language", None)
        return judged(heard.text, [language] if language else None, segments)
