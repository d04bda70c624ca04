"""The commands that run the service."""

import logging
import os
import signal
import socket
import time
from json import dumps
from typing import TYPE_CHECKING, Annotated

import typer

from cli.terminal import Json

if TYPE_CHECKING:
    from cli.parts import Parts


def up() -> None:
    """Run everything: Redis (embedded unless REDIS_URL is set), the web process and a worker."""
    from cli.stack import running
    from cli.supervisor import stop_signal
    from cli.web.server import address_of, listen

    parts = _ready_parts()
    listen(parts.settings).close()  # a port that is taken is best said before anything starts
    _ = parts.database, parts.api_token
    if parts.settings.redis_url:
        _join(parts)  # else its children would be refused, and restarted, for ever
    stopping = stop_signal()
    with running(parts, ["web", f"worker --processes {parts.settings.workers}"], {}) as stack:
        stack.watch(until=lambda: stopping.is_set() or _is_listening(parts))
        token = "TERANGA_API_TOKEN" if parts.settings.api_token else parts.data_dir / "api_token"
        typer.echo(f"Teranga is at {address_of(parts.settings)}")
        typer.echo(f"The API token is in {token}")
        stack.watch(until=stopping.is_set)


def web() -> None:
    """Run the web process: webhooks and the API. Start as many as you like."""
    from cli.web.server import serve

    parts = _ready_parts()
    _require_redis(parts)
    _join(parts)
    if parts.settings.postgres_url and not (parts.settings.secret_key and parts.settings.api_token):
        logging.getLogger(__name__).warning(
            "several hosts need the same TERANGA_SECRET_KEY and TERANGA_API_TOKEN: set both"
        )
    serve(parts)


def worker(
    slots: Annotated[
        int | None, typer.Option(min=1, max=512, help="Conversations at once; else TERANGA_SLOTS.")
    ] = None,
    processes: Annotated[
        int, typer.Option(min=1, max=64, help="One for each core at most. They share memory.")
    ] = 1,
) -> None:
    """Run a worker. Start as many as you like."""
    _exit_on_a_signal()
    # Slots already fill the cores. More threads inside NumPy would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if processes == 1:
        _work(slots)
    else:
        from cli.worker_pool import run_pool

        run_pool(processes, lambda: _work(slots))


def _work(slots: int | None) -> None:
    _exit_on_a_signal()
    parts = _ready_parts()
    _require_redis(parts)
    _join(parts)

    from cli.worker import build_worker

    build_worker(parts).run(slots or parts.settings.slots)
    os._exit(0)  # a turn that was handed back may still be waiting on a model


def _exit_on_a_signal() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(0))  # nothing is under way yet


def migrate(json: Json = False) -> None:
    """Bring the database up to date. Every process also does so as it starts."""
    from teranga.store.migrations import revision_of

    revision = revision_of(_ready_parts().database)
    typer.echo(dumps({"version": revision}) if json else f"The database is at version {revision}.")


def _ready_parts() -> "Parts":
    from cli import platforms
    from cli.logs import set_up_logs
    from cli.parts import Parts

    parts = Parts()
    set_up_logs(parts.settings.log_level)
    _ = parts.redis  # checks the address
    if lost := platforms.disk_fault(parts):
        logging.getLogger(__name__).error("%s; %s", lost, platforms.REMEDY)
    return parts


def _require_redis(parts: "Parts") -> None:
    """An outside Redis may come up later. The embedded one exists only beside `teranga up`."""
    from cli.stack import redis_answers
    from config.settings import SettingError

    deadline = time.monotonic() + 5
    while not parts.settings.redis_url and not redis_answers(parts):
        if time.monotonic() > deadline:
            raise SettingError("REDIS_URL is missing, and `teranga up` is not running here")
        time.sleep(0.1)


def _join(parts: "Parts") -> None:
    """Take this host's place among the others: SQLite allows none."""
    from cli.one_host import require_one_host
    from cli.shop_sync import keep_in_step
    from teranga.store.host_guard import HostGuard

    if parts.settings.postgres_url:
        keep_in_step(parts.shop_sync)
    else:
        require_one_host(HostGuard(parts.redis, parts.database.path))


def _is_listening(parts: "Parts") -> bool:
    try:
        socket.create_connection((parts.settings.host, parts.settings.port), timeout=1).close()
    except OSError:
        return False
    return True
