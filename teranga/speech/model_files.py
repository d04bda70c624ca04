"""Where a local Whisper's files are."""

from pathlib import Path

from platformdirs import user_cache_path

SIZES = ("tiny", "base", "small")
WEIGHTS, TOKENIZER = "model.bin", "tokenizer.json"


def whisper_cache() -> Path:
    return user_cache_path("teranga") / "whisper"


def is_ready(folder: Path) -> bool:
    return all((folder / name).is_file() for name in (WEIGHTS, TOKENIZER))


def model_folder(model: str) -> Path | None:
    """A size's folder may have yet to be filled; the owner's own must be complete."""
    if model in SIZES:
        return whisper_cache() / model
    return Path(model) if is_ready(Path(model)) else None
