"""A customer's orders in the shop's own system: its endpoint if it has one, else its file."""

import threading
import time
from collections.abc import Callable, Mapping
from functools import lru_cache
from pathlib import Path

import httpx

from teranga.adapters.base import Adapter, phone_of
from teranga.adapters.shop_api import ShopApi
from teranga.domain.messages import Address
from teranga.domain.profile import Profile
from teranga.domain.records import Record, own
from teranga.knowledge.orders import OrdersFile, orders_path

# An open conversation is drawn again at each change, which must not each call the shop.
_KEPT_SECONDS = 60


class Records:
    def __init__(
        self,
        shop_dir: Path,
        shop_api: ShopApi,
        adapters: Mapping[str, Adapter],
        profile: Callable[[], Profile],
    ) -> None:
        self._shop_api = shop_api
        self._adapters = adapters
        self._profile = profile
        self._file = lru_cache(1)(OrdersFile)
        self._shop_dir = shop_dir
        self._asked = lru_cache(256)(self._ask)
        self._reading = threading.Lock()

    def of(self, address: Address) -> list[Record] | None:
        """None when they cannot be known just now."""
        profile = self._profile()
        if (phone := phone_of(address, self._adapters, profile.country)) is None:
            return []
        if url := profile.endpoints.orders:
            return self._asked(url, phone, profile.country, time.monotonic() // _KEPT_SECONDS)
        with self._reading:
            file = self._file(orders_path(self._shop_dir), profile.country)
            file.refresh()
        return None if file.problem else own(file.value or [], phone)

    def _ask(self, url: str, phone: str, country: str, _period: float) -> list[Record] | None:
        try:
            return self._shop_api.look_up("orders", url, phone, country)
        except (httpx.HTTPError, httpx.InvalidURL, ValueError):
            return None
