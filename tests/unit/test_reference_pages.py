"""The CLI's and the API's references are written from the code: run this file to rewrite them."""

import json
import re

import pytest

from tests.releases.public import commands, kinds, openapi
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
