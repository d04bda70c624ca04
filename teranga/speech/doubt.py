"""Decides whether a transcript may be answered with nobody listening to the note.

Speech models have no Wolof, and never say so: they write another language, or fluent nonsense.
"""

import re
import zlib
from collections.abc import Sequence
from dataclasses import dataclass

from teranga.domain.media import Transcript
from teranga.domain.text import fold
from teranga.knowledge.local.frequencies import frequencies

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
    no_speech_prob: float = 0


def judged(text: str, languages: Sequence[str] | None, segments: Sequence[Segment]) -> Transcript:
    """Mark the transcript as sure or not.

    `languages` is empty if the model could not tell, and None if it never does. With no language
    or no score to go by, the text must read as French or English.
    """
    text = " ".join(text.split())
    words = re.findall(r"[^\W\d_]{2,}", fold(text))
    understood = languages is None or (
        bool(languages) and all(language.lower() in LANGUAGES for language in languages)
    )
    sure = (
        bool(words)
        and understood
        and not _CREDITS.search(text)
        and not _repeats(text)
        and all(s.avg_logprob >= _MIN_LOGPROB for s in segments)
        and all(s.no_speech_prob <= _MAX_NO_SPEECH for s in segments)
        and (bool(languages and segments) or _readable(words))
    )
    return Transcript(text, sure)


def _repeats(text: str) -> bool:
    return len(text.encode()) / len(zlib.compress(text.encode())) > _MAX_COMPRESSION


def _readable(words: list[str]) -> bool:
    return sum(frequencies().of(word) > 0 for word in words) >= _MIN_KNOWN_WORDS * len(words)
