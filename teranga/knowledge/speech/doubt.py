"""Decides whether a transcript may be answered with nobody listening to the note.

Whisper has no Wolof, and never says so: it writes another language, or fluent nonsense.
"""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

from spellchecker import SpellChecker

from teranga.domain.media import Transcript

LANGUAGES = {"fr", "french", "en", "english"}
MIN_LANGUAGE_PROBABILITY = 0.7
# Whisper gives up at -1; a wrong answer costs more than a person's minute.
_MIN_LOGPROB = -0.8
# These two are Whisper's own thresholds.
_MAX_NO_SPEECH, _MAX_COMPRESSION = 0.6, 2.4
_MIN_KNOWN_WORDS = 0.75
# Learnt from subtitles, and written over silence or noise with full confidence.
_CREDITS = re.compile(r"sous-titr|amara\.org|d'avoir regardé|(thanks|you) for watching", re.I)


@dataclass(frozen=True)
class Segment:
    avg_logprob: float
    no_speech_prob: float


def judged(text: str, language: str | None, segments: Sequence[Segment]) -> Transcript:
    """Some models give only the text, which must then read as French or English."""
    text = " ".join(text.split())
    words = re.findall(r"[^\W\d_]{2,}", text.lower())
    sure = (
        bool(words)
        and not _CREDITS.search(text)
        and not _repeats(text)
        and all(s.avg_logprob >= _MIN_LOGPROB for s in segments)
        and all(s.no_speech_prob <= _MAX_NO_SPEECH for s in segments)
        and (not language or language.lower() in LANGUAGES)
        and (bool(language and segments) or _readable(words))
    )
    return Transcript(text, sure)


def _repeats(text: str) -> bool:
    return len(text.encode()) / len(zlib.compress(text.encode())) > _MAX_COMPRESSION


def _readable(words: list[str]) -> bool:
    return any(
        sum(word in _dictionary(language) for word in words) >= _MIN_KNOWN_WORDS * len(words)
        for language in ("fr", "en")
    )


@cache
def _dictionary(language: str) -> SpellChecker:
    return SpellChecker(language=language)
