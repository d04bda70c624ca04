"""Notes in Redis which SQLite file serves it. Two files would each hold half of a conversation."""

import hashlib
import os
import socket
import time
from pathlib import Path

from redis import Redis

KEY = "teranga-sqlite"
KEPT_SECONDS = 6

# Returns the claim that stands in the way and its remaining life, if there is one.
_CLAIM = """
local holder = redis.call('GET', KEYS[1])
if holder and holder ~= ARGV[1] then return {holder, redis.call('PTTL', KEYS[1])} end
redis.call('SET', KEYS[1], ARGV[1], 'EX', ARGV[2])
"""


class HostGuard:
    def __init__(self, redis: Redis, path: Path, host: str | None = None) -> None:
        self._claim = redis.register_script(_CLAIM)
        self._host = host or socket.gethostname()
        # The inode tells apart two machines with the same name and the same layout.
        file = hashlib.sha256(b"%d %s" % (path.stat().st_ino, os.fsencode(path.resolve())))
        self._identity = f"{file.hexdigest()[:16]} {self._host}"

    def claim(self) -> str | None:
        """Take or renew the claim, or else say who has it.

        One that nobody renews is waited out: it dates from before a reboot or a move.
        """
        before = None
        while found := self._claim([KEY], [self._identity, KEPT_SECONDS]):
            holder, left = found
            if left < 0 or (before is not None and left > before):
                host = holder.decode(errors="replace").partition(" ")[2]
                return "another file on this host" if host == self._host else f"the host {host}"
            before = left
            time.sleep(0.2)
        return None
