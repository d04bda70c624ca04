"""Which files of a shop's folder the bot reads. It may also hold `.env`, the data, or code."""

from pathlib import Path, PurePosixPath

ORDER_FILES = ("orders.csv", "orders.xlsx")
TOP_FILES = ("shop.toml", "examples.csv", *ORDER_FILES)
_FOLDERS = ("knowledge/", "photos/")
_CLUTTER = {"thumbs.db", "desktop.ini"}


def own_files(folder: Path) -> dict[str, Path]:
    inside = (path for name in _FOLDERS for path in (folder / name).rglob("*"))
    paths = [*(folder / name for name in TOP_FILES), *inside]
    named = {path.relative_to(folder).as_posix(): path for path in paths if path.is_file()}
    return {name: path for name, path in named.items() if is_shared(name)}


def is_shared(name: str) -> bool:
    """Nothing hidden, which also keeps a name from the database inside the folder."""
    parts = PurePosixPath(name).parts
    hidden = "\0" in name or any(part.startswith((".", "__", "~$")) for part in parts)
    # Office keeps a "~$" twin of an open file, and editors a "~" one.
    clutter = name.endswith("~") or PurePosixPath(name).name.lower() in _CLUTTER
    return name in TOP_FILES or (name.startswith(_FOLDERS) and not (hidden or clutter))
