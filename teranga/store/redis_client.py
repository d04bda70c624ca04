"""How every process connects to Redis, and where it finds the Lua scripts."""

from importlib.resources import files

from redis import BlockingConnectionPool, Redis
from redis.backoff import NoBackoff
from redis.commands.core import Script
from redis.exceptions import ConnectionError as RedisConnectionError
from redis.retry import Retry


def connect(url: str) -> Redis:
    """Fails fast, so that a webhook gets its 503 while the provider is still listening.

    The one retry replaces a connection that died while idle. It may repeat a command, which
    every command here allows.
    """
    pool = BlockingConnectionPool.from_url(
        url,
        max_connections=50,
        timeout=3,
        socket_timeout=3,
        socket_connect_timeout=2,
        retry=Retry(NoBackoff(), 1, supported_errors=(RedisConnectionError,)),
    )
    return Redis.from_pool(pool)


def script(redis: Redis, name: str) -> Script:
    return redis.register_script(files(__package__).joinpath(f"lua/{name}.lua").read_text("utf-8"))
