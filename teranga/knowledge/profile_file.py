"""Reads `shop.toml`."""

import tomllib
from pathlib import Path

from pydantic import ValidationError

from teranga.domain.profile import Profile
from teranga.knowledge.reading.decoding import UnreadableError, decode
from teranga.knowledge.watched import Watched

EXAMPLE_SHOP = Path(__file__).parent / "example_shop"


class ProfileFile(Watched[Profile]):
    def __init__(
        self, shop_dir: Path, keep_in: Path | None = None, *, settles: bool = False
    ) -> None:
        super().__init__(shop_dir / "shop.toml", parse_profile, keep_in)
        self.refresh()  # at once: the defaults would be another country's
        self._settles = settles

    def current(self) -> Profile:
        self.refresh()
        return self.value or Profile()


def parse_profile(data: bytes) -> Profile:
    try:
        return Profile.model_validate(tomllib.loads(decode(data)))
    except tomllib.TOMLDecodeError as error:
        raise UnreadableError("not_toml", detail=str(error)) from None
    except ValidationError as error:
        first = error.errors()[0]
        name = ".".join(map(str, first["loc"]))
        raise UnreadableError("bad_setting", name=name, detail=first["msg"]) from None
