"""Transcribes on this machine, each note in a process of its own.

The model's memory goes back to a small server between notes, a stuck note can be stopped, and a
stranger's file that crashes the decoder does not take the worker with it.
"""

import json
import os
import subprocess
import sys

from filelock import FileLock

from teranga.domain.media import File, MediaError, Transcript
from teranga.speech.model_files import is_ready, model_folder, whisper_cache

_TIME_LIMIT, _SETUP_LIMIT = 120, 600
_ONE_THREAD = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


class LocalWhisper:
    def __init__(self, model: str) -> None:
        self._model = model

    def __call__(self, file: File) -> Transcript:
        if not (folder := model_folder(self._model)):
            raise MediaError("the model's folder is gone")
        whisper_cache().mkdir(parents=True, exist_ok=True)
        # A file, so that all the workers of a host load one model at a time between them.
        with FileLock(whisper_cache() / "turn.lock", timeout=_TIME_LIMIT):
            if not is_ready(folder):
                set_up(self._model)
            heard = json.loads(_run("listener", str(folder), file.data, _TIME_LIMIT))
        return Transcript(heard["text"], heard["sure"])


def set_up(size: str) -> None:
    _run("model_setup", size, b"", _SETUP_LIMIT)


def _run(module: str, argument: str, data: bytes, seconds: int) -> bytes:
    done = subprocess.run(  # noqa: S603 - our own module
        [sys.executable, "-P", "-m", f"{__package__}.{module}", argument],
        input=data,
        env=os.environ | _ONE_THREAD,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        timeout=seconds,
        check=False,
    )
    if done.returncode:
        raise MediaError(done.stdout.decode().strip() or f"{module} ended with {done.returncode}")
    return done.stdout
