"""What outside programs may rely on, one fact a line. A later release may only add lines."""

import inspect
import tempfile
from functools import cache
from pathlib import Path
from pkgutil import resolve_name

import typer

from cli.main import app
from cli.parts import Parts
from cli.web.app import build_app
from config.settings import Settings, setting_fields

PYTHON = [
    "producers:Producer.from_url",
    "producers:Producer.enqueue",
    "graphs:build_routing_graph",
    "graphs:build_rag_agent",
    "graphs.context:Context",
    "teranga.adapters.base:Adapter",
    "teranga.adapters.base:Outgoing",
    "teranga.adapters.base:Parsed",
    "teranga.adapters.base:Webhook",
    "teranga.adapters.base:same_secret",
    "teranga.adapters.transport:client",
    "teranga.adapters.transport:error_by_status",
    "teranga.adapters.transport:post",
    "teranga.domain.limits:BadInputError",
    "teranga.domain.phones:canonical_phone",
    "teranga.domain.delivery:AccountError",
    "teranga.domain.delivery:BlockedError",
    "teranga.domain.delivery:InDoubtError",
    "teranga.domain.delivery:Receipt",
    "teranga.domain.delivery:RefusedError",
    "teranga.domain.delivery:RetryLaterError",
    "teranga.domain.media:File",
    "teranga.domain.messages:Inbound",
    "teranga.knowledge.library:Library",
]


def facts():
    settings = (f"setting {name}" for name in setting_fields())
    return {*settings, *_command_facts(), *_python_facts(), *_http_facts()}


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


def _command_facts():
    for path, command in commands():
        yield f"command {path} needs {[p.name for p in command.params if p.required]}"
        names = (name for p in command.params for name in (*p.opts, *p.secondary_opts))
        yield from (f"command {path} {name}" for name in names)


def _python_facts():
    for path in PYTHON:
        thing = resolve_name(path)
        yield f"python {path}"
        if inspect.isabstract(thing):
            yield f"python {path} needs {sorted(thing.__abstractmethods__)}"
            for name, method in inspect.getmembers(thing, inspect.isfunction):
                if not name.startswith("_"):
                    yield from _signature_facts(f"{path}.{name}", method)
        elif not (inspect.isclass(thing) and issubclass(thing, Exception)):
            yield from _signature_facts(path, thing)


def _signature_facts(path, function):
    parameters = inspect.signature(function).parameters.values()
    yield f"python {path} needs {[p.name for p in parameters if p.default is p.empty]}"
    for place, p in enumerate(parameters):
        yield f"python {path} takes {p.name}" + f" at {place}" * (p.kind != p.KEYWORD_ONLY)


def _http_facts():
    schemas = openapi()["components"]["schemas"]
    for path, methods in openapi()["paths"].items():
        for method, route in methods.items():
            name = f"http {method.upper()} {path}"
            yield from (f"{name} gives {status}" for status in route["responses"])
            yield from (f"{name} takes {p['name']}" for p in route.get("parameters", []))
            if body := route.get("requestBody"):
                [kind] = kinds(body["content"]["application/json"]["schema"])
                yield f"{name} needs {schemas[kind].get('required', [])}"
    for name, schema in schemas.items():
        for field, allowed in schema.get("properties", {}).items():
            yield from (f"json {name}.{field} may be {kind}" for kind in kinds(allowed))
