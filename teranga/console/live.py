"""Lets requests wait for a change, over one Redis subscription for the whole process."""

import asyncio
import threading
from collections.abc import AsyncIterator, Callable, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

from redis import Redis, RedisError

from teranga.store import changes
from teranga.store.changes import Change


class Watch:
    def __init__(self, wanted: Callable[[Change], bool]) -> None:
        self.wanted = wanted
        self.seen: asyncio.Queue[Change] = asyncio.Queue(maxsize=20)

    async def next(self, seconds: float) -> Change | None:
        """None after `seconds`. Pushes can be lost, so the caller looks again either way."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                return await self.seen.get()
        return None


class Live:
    def __init__(self, redis: Redis) -> None:
        self._redis = redis
        self._watches: set[Watch] = set()

    @contextmanager
    def watch(self, wanted: Callable[[Change], bool]) -> Iterator[Watch]:
        watch = Watch(wanted)
        self._watches.add(watch)
        try:
            yield watch
        finally:
            self._watches.discard(watch)

    @asynccontextmanager
    async def listening(self, _app: object) -> AsyncIterator[None]:
        stopped = threading.Event()
        loop = asyncio.get_running_loop()
        threading.Thread(target=self._listen, args=(loop, stopped), daemon=True).start()
        yield
        stopped.set()

    def _listen(self, loop: asyncio.AbstractEventLoop, stopped: threading.Event) -> None:
        while not stopped.is_set():
            with suppress(RedisError):
                for change in changes.listen(self._redis):
                    if stopped.is_set():
                        return
                    if change and self._watches:
                        loop.call_soon_threadsafe(self._tell, change)
            stopped.wait(0.5)

    def _tell(self, change: Change) -> None:
        for watch in self._watches:
            if watch.wanted(change) and not watch.seen.full():
                watch.seen.put_nowait(change)
