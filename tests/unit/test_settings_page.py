"""docs/settings.md is written from the code: run this file to rewrite it."""

from config.settings import setting_fields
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


def row(name, field):
    default = "needed" if field.is_required() else f"`{field.default}`" if field.default else ""
    return f"| `{name}` | {default} | {field.description} |\n"


def page():
    return HEAD + "".join(row(*setting) for setting in setting_fields().items())


def test_the_settings_page_matches_the_code():
    assert PAGE.read_text() == page()


if __name__ == "__main__":
    PAGE.write_text(page())
