"""The process that transcribes one note: sound on its input, JSON or a cause on its output."""

import io
import json
import os
import sys
from dataclasses import asdict
from typing import Any

import av
import numpy as np
from faster_whisper import WhisperModel
from numpy.typing import NDArray

from teranga.domain.media import MediaError, Transcript
from teranga.speech.doubt import LANGUAGES, MIN_LANGUAGE_PROBABILITY, Segment, judged
from teranga.speech.sound import MAX_SECONDS

_RATE = 16_000
# FFmpeg also reads playlists, which would have it open the files and addresses that they name.
_FORMATS = {"format_whitelist": "ogg,mp3,mov,aac,amr,wav,flac,matroska"}


def _decoded(data: bytes) -> NDArray[np.float32]:
    """Stops at the limit: a small file can hold hours of sound, whatever it declares."""
    resampler = av.AudioResampler("flt", "mono", _RATE)
    pieces, samples = [], 0
    with av.open(io.BytesIO(data), "r", container_options=_FORMATS) as container:
        for frame in container.decode(audio=0):
            for piece in resampler.resample(frame):
                pieces.append(piece.to_ndarray()[0])
                samples += piece.samples
            if samples > MAX_SECONDS * _RATE:
                raise MediaError("too long")
    return np.concatenate(pieces, dtype=np.float32)


class _Whisper(WhisperModel):  # type: ignore[misc]
    """Finding the language and writing the words share one pass of the encoder, the main cost."""

    _last: tuple[bytes, Any] = (b"", None)

    def encode(self, features: NDArray[np.float32]) -> Any:
        if (key := features.tobytes()) != self._last[0]:
            self._last = key, super().encode(features)
        return self._last[1]


def listen(folder: str, data: bytes) -> Transcript:
    sound = _decoded(data)
    model = _Whisper(folder, device="cpu", compute_type="int8", cpu_threads=1)
    # Less its last frame, as `transcribe` cuts it, so that the pass is reused.
    language, probability, _ = model.detect_language(
        features=model.feature_extractor(sound)[:, :-1]
    )
    if language not in LANGUAGES:
        # Not decoded: it would be slow, and only mislead the person who listens.
        return Transcript("", sure=False)
    # One temperature: sampling again until it looks right would hide the doubt.
    lazy, _ = model.transcribe(
        sound, language, temperature=0, condition_on_previous_text=False, without_timestamps=True
    )
    segments = list(lazy)
    heard = judged(
        "".join(segment.text for segment in segments),
        [language],
        [Segment(segment.avg_logprob, segment.no_speech_prob) for segment in segments],
    )
    return Transcript(heard.text, heard.sure and probability >= MIN_LANGUAGE_PROBABILITY)


if __name__ == "__main__":
    os.nice(5)  # customers who type come first
    try:
        json.dump(asdict(listen(sys.argv[1], sys.stdin.buffer.read())), sys.stdout)
    except Exception as error:  # noqa: BLE001 - the worker logs the cause, which must hold no text
        sys.stdout.write(str(error) if isinstance(error, MediaError) else type(error).__name__)
        sys.exit(1)
