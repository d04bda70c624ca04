"""Keeps the local model in step with the shop's files and with what staff have taught it."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from copy import copy
from dataclasses import replace
from pathlib import Path

from teranga.domain.edits import Edit
from teranga.domain.lessons import Lesson
from teranga.knowledge.free_memory import return_free_memory
from teranga.knowledge.local.encoder import loaded
from teranga.knowledge.local.encoder_files import EncoderFiles
from teranga.knowledge.local.model import LocalModel
from teranga.knowledge.local.vectors import StillEncodingError, Vectors
from teranga.knowledge.own_files import own_files
from teranga.knowledge.profile_file import EXAMPLE_SHOP
from teranga.knowledge.shop import Shop, ShopFolder
from teranga.knowledge.taught import with_lessons
from teranga.knowledge.watched import wait_to_settle

# Among so few passages, words alone put the answer in a hosted model's shortlist.
SMALL_SHOP = 100
CHECK_EVERY_SECONDS = 1
_INDEXED = ("passages", "catalogue", "examples", "phrasings", "mistakes")

log = logging.getLogger(__name__)


class Library:
    """Runs on n-grams alone while `encoder` is None or its files are not ready.

    If `hurried`, it also does so while many new texts are encoded. See `Watched` for `settles`.
    """

    def __init__(
        self,
        shop_dir: Path,
        encoder: EncoderFiles | None = None,
        cache_dir: Path | None = None,
        lessons: Callable[[], Sequence[Lesson]] = list,
        *,
        edits: Callable[[], Sequence[Edit]] = list,
        settles: bool = False,
        hurried: bool = False,
        spares_encoder: bool = False,
    ) -> None:
        if settles:
            wait_to_settle(own_files(shop_dir).values())
        self._hurried = hurried
        self._lessons, self._edits, self._edition = lessons, edits, ""
        self.shop_dir = shop_dir
        self._folder = ShopFolder(shop_dir, cache_dir, settles=settles)
        self._encoder_files = encoder
        self._vectors_path = cache_dir / "vectors.npz" if cache_dir else None
        # Beside a hosted model, a small shop needs the encoder only once that model fails.
        self._spares_encoder = spares_encoder
        self._vectors = Vectors(None)
        self._refreshing = threading.Lock()
        self._checked_at = time.monotonic()
        self._model = self._indexed(self._read())

    @classmethod
    def example(cls) -> "Library":
        """The example shop, with the encoder if it was already downloaded."""
        return cls(EXAMPLE_SHOP, EncoderFiles.cached())

    def current(self) -> LocalModel:
        """Never waits: edits are looked for in the background, and served once indexed."""
        if time.monotonic() - self._checked_at > CHECK_EVERY_SECONDS:
            self._checked_at = time.monotonic()
            threading.Thread(target=self.refresh, name="library", daemon=True).start()
        return self._model

    def need_encoder(self) -> None:
        """Have it taken up at the next look for edits."""
        self._spares_encoder = False

    def catch_up(self, edition: str) -> None:
        """Wait for staff's latest edits, so that no customer is given the price before."""
        if edition != self._edition:
            self.refresh(wait=True)
            self._edition = edition

    def refresh(self, *, wait: bool = False) -> None:
        if not self._refreshing.acquire(blocking=wait):
            return
        try:
            shop, served = self._read(), self._model.shop
            indexed = {name: getattr(served, name) for name in _INDEXED}
            # A new order or sentence needs no new index, and does not wait for one.
            if (unindexed := replace(shop, **indexed)) != served:
                # A mended file stays withheld until its new passages are served.
                held = served.problems if unindexed != shop else {}
                model = copy(self._model)
                model.shop = replace(unindexed, problems=held | shop.problems)
                self._model = model
            may_encode = self._vectors.encoder and not self._vectors.is_busy
            if unindexed != shop or (may_encode and not self._model.has_encoder):
                self._model = self._indexed(shop)
                return_free_memory()  # left by the old index, or by an encoder loaded late
        except Exception:
            log.exception("the shop's files could not be indexed")
        finally:
            self._checked_at = time.monotonic()
            self._refreshing.release()

    def _read(self) -> Shop:
        shop = with_lessons(self._folder.read().with_edits(self._edits()), self._lessons())
        files = self._encoder_files if self._vectors.encoder is None else None
        is_spared = self._spares_encoder and len({p.text for p in shop.passages}) <= SMALL_SHOP
        if files and not is_spared and files.ready:
            self._vectors = Vectors(loaded(files), self._vectors_path, hurried=self._hurried)
        return shop

    def _indexed(self, shop: Shop) -> LocalModel:
        try:
            model = LocalModel(shop, self._vectors)
            self._vectors.save()
        except StillEncodingError:
            model = LocalModel(shop, Vectors(None))
        log.info("indexed", extra={"passages": len(shop.passages), "encoder": model.has_encoder})
        return model
