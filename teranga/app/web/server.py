"""Listens, and serves the web app."""

import gc
import resource
import socket
from contextlib import suppress
from errno import EACCES, EADDRINUSE

from config.settings import SettingError, Settings
from teranga.app.parts import Parts

_OPEN_FILES = 65_536


def address_of(settings: Settings) -> str:
    host = f"[{settings.host}]" if ":" in settings.host else settings.host
    return f"http://{host}:{settings.port}"


def listen(settings: Settings) -> socket.socket:
    family = socket.AF_INET6 if ":" in settings.host else socket.AF_INET
    try:
        return socket.create_server((settings.host, settings.port), family=family, backlog=2048)
    except OSError as error:
        if error.errno in {EADDRINUSE, EACCES}:
            raise SettingError(f"PORT {settings.port} is in use, or not allowed") from None
        raise SettingError("TERANGA_HOST is not an address of this machine") from None


def _allow_more_connections() -> None:
    """Raise the soft limit on open files: the usual 1,024 is used up with no error to log."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = _OPEN_FILES if hard == resource.RLIM_INFINITY else min(hard, _OPEN_FILES)
    if 0 <= soft < wanted:
        with suppress(OSError, ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, hard))


def serve(parts: Parts) -> None:
    import uvicorn

    from teranga.app.web.app import build_app

    class Server(uvicorn.Server):
        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            await app.state.drain.give_notice()
            await super().shutdown(sockets)

    _allow_more_connections()
    app = build_app(parts)
    config = uvicorn.Config(
        app,
        log_config=None,
        access_log=False,  # paths hold phone numbers
        server_header=False,
        timeout_graceful_shutdown=3,
    )
    gc.freeze()  # else a full collection stalls every webhook under way
    Server(config).run([listen(parts.settings)])
