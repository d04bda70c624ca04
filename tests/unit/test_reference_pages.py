"""The CLI's and the API's references are written from the code: run this file to rewrite them."""

import json
import re
import tempfile
from functools import cache
from pathlib import Path

import pytest
import typer

from config.settings import Settings
from teranga.app.parts import Parts
from teranga.app.web.app import build_app
from teranga.cli.main import app
from tests.rig.site import ROOT

CLI_HEAD = """\
# The command line

Commands read their [settings](settings.md) from the environment, then from `.env` in the current
folder. With `--json`, nothing else is printed on stdout.

| Exit code | Meaning |
|---|---|
| 0 | Done |
| 1 | It failed, and says why |
| 2 | A wrong setting or argument |
| 3 | Redis or the database does not answer |
"""
API_HEAD = """\
# The HTTP API

Everything under `/v1` needs `Authorization: Bearer TOKEN`, with `TERANGA_API_TOKEN` or else the
contents of `api_token` in the data folder. [`/openapi.json`](openapi.json) gives the same as this page, for tools.
An error is `{"detail": "…"}`: 401 for the token, 404, 409 when something happened first, 400, 408,
413 or 422 for the input, and 503 when storage is down. `agent` is any name: the token is the authority.
A body field or query parameter that the route does not list gets 422. A message's `metadata`
is any object, and is not kept.
A `customer` on the `api` channel counts as a phone, and is told of that phone's orders, only if it
is a whole international number, with or without `+`. Put a letter in an id that is no phone.

```sh
curl -H "Authorization: Bearer $(cat data/api_token)" -H 'Content-Type: application/json' \\
  -d '{"customer": "221770000001", "text": "Vous livrez à Kaolack ?"}' http://127.0.0.1:8000/v1/messages
```

A `?` marks what may be left out.
"""


def commands(command=None, path="teranga"):
    command = command or typer.main.get_command(app)
    if hasattr(command, "commands"):
        for name, child in command.commands.items():
            yield from commands(child, f"{path} {name}")
    else:
        yield path, command


@cache
def openapi():
    with tempfile.TemporaryDirectory() as folder:
        return build_app(Parts(Settings.model_construct(data_dir=Path(folder)))).openapi()


def kinds(schema):
    """Each type or value that a JSON schema allows."""
    if "$ref" in schema:
        return [schema["$ref"].rpartition("/")[2]]
    if "anyOf" in schema:
        return [kind for each in schema["anyOf"] for kind in kinds(each)]
    if values := schema.get("enum") or ([schema["const"]] if "const" in schema else []):
        return [f'`"{value}"`' for value in values]
    if "items" in schema:
        return [f"list of {kind}" for kind in kinds(schema["items"])]
    return [schema.get("type", "any")]


def cell(text):
    return " ".join((text or "").split()).replace("|", "\\|")


def cli_page():
    page = CLI_HEAD
    for path, command in commands():
        page += f"\n## {path}\n\n{cell(command.help)}\n"
        page += "\n| Argument | Meaning |\n|---|---|\n" * bool(command.params)
        for parameter in command.params:
            names = ", ".join([*parameter.opts, *parameter.secondary_opts])
            names = names if names.startswith("-") else (parameter.metavar or names).upper()
            assert parameter.help, f"{path} {names} has no help"
            page += f"| `{names}` | {cell(parameter.help)} |\n"
    return page


def shape(schema):
    return " or ".join(kinds(schema))


def body(part):
    return shape(part.get("content", {}).get("application/json", {}).get("schema", {"type": ""}))


def api_page():
    document = openapi()
    page = (
        API_HEAD
        + "\n## Routes\n\n| Route | Does | Query | Body | Result |\n|---|---|---|---|---|\n"
    )
    for path, methods in document["paths"].items():
        for method, route in methods.items():
            query = (f"`{p['name']}`" for p in route.get("parameters", []) if p["in"] == "query")
            results = (
                f"{code} {body(each)}".strip()
                for code, each in route["responses"].items()
                if code < "300"
            )
            cells = (
                f"`{method.upper()} {path}`",
                cell(route.get("description")),
                ", ".join(query),
                body(route.get("requestBody", {})),
                ", or ".join(results),
            )
            page += f"| {' | '.join(cells)} |\n"
    page += "\n## Objects\n\n| Object | Fields |\n|---|---|\n"
    for name, schema in document["components"]["schemas"].items():
        needed = schema.get("required", [])
        fields = (
            f"`{field}{'?' * (field not in needed)}`: {shape(kind)}"
            for field, kind in schema.get("properties", {}).items()
        )
        page += f"| {name} | {'; '.join(fields) or shape(schema)} |\n"
    return page


PAGES = {
    "cli.md": cli_page,
    "api.md": api_page,
    "openapi.json": lambda: json.dumps(openapi(), indent=1) + "\n",
}


@pytest.mark.parametrize("name", PAGES)
def test_the_page_matches_the_code(name):
    assert (ROOT / "docs" / name).read_text() == PAGES[name]()


def test_every_link_of_the_manual_leads_somewhere_and_every_page_is_linked():
    pages, linked = [ROOT / "README.md", *(ROOT / "docs").rglob("*.md")], set()
    for page in pages:
        for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text()):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"
            linked.add((page.parent / target).resolve())
    assert set(pages[1:]) <= linked


if __name__ == "__main__":
    for name, write in PAGES.items():
        (ROOT / "docs" / name).write_text(write())
