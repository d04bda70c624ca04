"""docs/settings.md is written from the code: run this file to rewrite it."""

from typing import get_args

from pydantic import BaseModel

from config.settings import PREFIX, Settings
from tests.rig.site import ROOT

PAGE = ROOT / "docs/settings.md"
HEAD = """\
# Settings

From the environment, then `.env` in the current folder. A channel is on when its settings are
present. A missing or wrong setting stops the start with one line that names it, and exit code 2.

| Name | Default | Meaning |
|---|---|---|
| `OPENAI_API_KEY`, `OPENAI_BASE_URL` | | Any OpenAI-compatible server. |
"""


def rows(model, prefix):
    for name, field in model.model_fields.items():
        groups = [
            kind
            for kind in get_args(field.annotation)
            if isinstance(kind, type) and issubclass(kind, BaseModel)
        ]
        if groups:
            yield from rows(groups[0], f"{prefix}{name.upper()}__")
        else:
            default = (
                "needed" if field.is_required() else f"`{field.default}`" if field.default else ""
            )
            yield f"| `{field.validation_alias or prefix + name.upper()}` | {default} | {field.description} |\n"


def page():
    return HEAD + "".join(rows(Settings, PREFIX))


def test_the_settings_page_matches_the_code():
    assert PAGE.read_text() == page()


if __name__ == "__main__":
    PAGE.write_text(page())
