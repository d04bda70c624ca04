"""Why a file, or a part of one, is not used."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from teranga.domain.wording import locale


@dataclass(frozen=True)
class Cause:
    """As a `str` it is English, for logs and the command line."""

    key: str
    values: Mapping[str, object] = field(default_factory=dict, hash=False)

    def said(self, language: str) -> str:
        return locale(language, __package__)[self.key].format(**self.values)

    def __str__(self) -> str:
        return self.said("en")
