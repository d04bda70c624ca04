"""The commands that run the service."""

import gc
import logging
import os
import signal
import socket
import time
from collections.abc import Callable
from functools import partial
from importlib import import_module
from json import dumps
from typing import TYPE_CHECKING, Annotated

import typer

from teranga.app.errors import CommandError, explained
from teranga.cli.terminal import Json

if TYPE_CHECKING:
    from teranga.app.parts import Parts
    from teranga.app.processes.admission import Admission

# What both the web process and a worker load. Loaded before they are forked, it is held once.
_SHARED = ("httpx", "sqlalchemy.dialects.sqlite", "teranga.care.uploads", "teranga.sales.editing")


def up() -> None:
    """Run everything: Redis (embedded unless REDIS_URL is set), the web process and a worker."""
    from teranga.app.logs import set_up_logs
    from teranga.app.parts import Parts
    from teranga.app.processes.stack import running
    from teranga.app.processes.supervisor import fork_as, stop_signal
    from teranga.app.retirement import Retirement
    from teranga.app.web.server import address_of

    _aside(_check_the_start)
    settings = (parts := Parts()).settings
    set_up_logs(settings.log_level)
    if not settings.postgres_url:
        Retirement(parts.sqlite_path).serve()
    for name in _SHARED:
        import_module(name)
    gc.freeze()  # a collection writes to each object, which would copy its page
    os.environ["REDIS_URL"] = parts.redis_url
    starts = {
        "web": partial(fork_as, "web", web),
        "worker": partial(fork_as, "worker", partial(worker, processes=settings.workers)),
    }
    stopping = stop_signal()
    with running(parts, starts) as stack:
        stack.watch(until=lambda: stopping.is_set() or _is_listening(parts))
        token = "TERANGA_API_TOKEN" if settings.api_token else parts.data_dir / "api_token"
        typer.echo(f"Teranga is at {address_of(settings)}")
        typer.echo(f"The API token is in {token}")
        _aside(_invite_an_owner)
        stack.watch(until=stopping.is_set)


def _aside(step: Callable[[], None]) -> None:
    """Run a step in a process of its own: `up` forks, so it must never open the database."""
    from teranga.app.processes.supervisor import Fork

    (fork := Fork(explained()(step))).join()
    if fork.exitcode:
        raise SystemExit(fork.exitcode)


def _check_the_start() -> None:
    from teranga.app.web.server import listen

    _exit_on_a_signal()
    parts = _ready_parts()
    listen(parts.settings).close()  # a port that is taken is best said before anything starts
    _ = parts.database, parts.api_token
    _require_shop(parts)
    if parts.settings.redis_url:
        _join(parts)  # a refusal is then said once, and not by each child


def _invite_an_owner() -> None:
    from teranga.app.parts import Parts
    from teranga.app.web.server import address_of
    from teranga.staff.accounts import Accounts

    parts = Parts()

    accounts, public = Accounts(parts.database), parts.settings.public_url
    if any(account.is_owner for account in accounts.listed()):
        return
    origin, token = public or address_of(parts.settings), accounts.invite("owner", None)
    typer.echo(f"Open the shop with this link, which works once: {origin.rstrip('/')}/join/{token}")
    if not public:
        typer.echo("For a link that opens on a phone, set TERANGA_PUBLIC_URL.")


def web() -> None:
    """Run the web process: webhooks and the API. Start as many as you like."""
    from teranga.app.web.server import serve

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
        from teranga.app.processes.worker_pool import run_pool

        run_pool(processes, lambda: _work(slots))


def _work(slots: int | None) -> None:
    _exit_on_a_signal()
    parts = _ready_parts()
    _require_redis(parts)
    admission = _join(parts)

    from teranga.app.worker import build_worker

    built = build_worker(parts)
    admission.admitted.wait()  # or it could take another shop's customers
    if parts.settings.postgres_url:
        _wait_for_shop(parts)
        built.library.refresh()
    built.run(slots or parts.settings.slots)
    os._exit(0)  # a turn that was handed back may still be waiting on a model


def _wait_for_shop(parts: "Parts") -> None:
    if parts.settings.has_provider and not parts.has_shop():
        logging.getLogger(__name__).warning("waiting for the shop's files: upload or publish them")
        while not parts.has_shop():
            time.sleep(1)
    parts.shop_sync.sync()


def _exit_on_a_signal() -> None:
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: os._exit(0))  # nothing is under way yet


def migrate(json: Json = False) -> None:
    """Bring the database up to date. Every process also does so as it starts."""
    from teranga.store.migrations import revision_of

    revision = revision_of(_ready_parts().database)
    typer.echo(dumps({"version": revision}) if json else f"The database is at version {revision}.")


def bind(
    yes: Annotated[bool, typer.Option("--yes", help="Even if Redis serves another.")] = False,
) -> None:
    """Bind this Redis and this database to each other, after one was lost or replaced."""
    from teranga.app.parts import Parts
    from teranga.app.processes.stack import borrowed_redis
    from teranga.store import binding

    parts = Parts()
    with borrowed_redis(parts):
        if binding.pairing(parts.database, parts.redis) == "taken" and not yes:
            raise CommandError(
                "this Redis serves another database, whose waiting messages would come to this"
                " one. If that database is gone, pass --yes"
            )
        binding.bind(parts.database, parts.redis)
    typer.echo("This Redis and this database are bound to each other.")


def _ready_parts() -> "Parts":
    from config.settings import SettingError, slips
    from teranga.app.logs import set_up_logs
    from teranga.app.parts import Parts
    from teranga.app.processes import data_loss
    from teranga.app.retirement import Retirement

    for typed, meant in slips():
        raise SettingError(f"{typed} is not a setting: did you mean {meant}?")
    parts = Parts(serving=True)
    set_up_logs(parts.settings.log_level)
    _ = parts.redis  # checks the address
    data_loss.refuse(parts.settings, data_loss.disk_fault(parts))
    if not parts.settings.postgres_url:
        _ = parts.database
        Retirement(parts.sqlite_path).serve()
    return parts


def _require_redis(parts: "Parts") -> None:
    """An outside Redis may come up later. The embedded one exists only beside `teranga up`."""
    from config.settings import SettingError
    from teranga.app.processes.stack import redis_answers

    deadline = time.monotonic() + 5
    while not parts.settings.redis_url and not redis_answers(parts):
        if time.monotonic() > deadline:
            raise SettingError("REDIS_URL is missing, and `teranga up` is not running here")
        time.sleep(0.1)


def _require_shop(parts: "Parts") -> None:
    """Refuse to serve real customers from the example, or from a `shop.toml` that is wrong."""
    from config.settings import SettingError
    from teranga.knowledge.profile_file import ProfileFile

    settings = parts.settings
    if settings.has_provider and not settings.postgres_url and not parts.has_shop():
        raise SettingError(
            "a channel is on and there is no shop, so customers would be told the example's"
            " invented prices: run `teranga init`, or set TERANGA_SHOP_DIR"
        )
    profile = ProfileFile(settings.shop_dir or parts.shop_dir)
    profile.refresh()
    if profile.problem:
        raise SettingError(f"shop.toml cannot be read: {profile.problem}")


def _join(parts: "Parts") -> "Admission":
    """Take this host's place among the others. Nothing is published until it is admitted."""
    from teranga.app.processes.admission import Admission
    from teranga.care.shop_sync import keep_in_step

    admission = Admission(parts).start()
    _require_shop(parts)
    if parts.settings.postgres_url:
        keep_in_step(parts.shop_sync, admission.admitted)
    return admission


def _is_listening(parts: "Parts") -> bool:
    try:
        socket.create_connection((parts.settings.host, parts.settings.port), timeout=1).close()
    except OSError:
        return False
    return True
