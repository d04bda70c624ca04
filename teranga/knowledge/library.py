"""Keeps the local model in step with the shop's files and with what staff have taught it."""

import logging
import threading
import time
from collections.abc import Callable, Sequence
from copy import copy
from pathlib import Path

from teranga.domain.lessons import Lesson
from teranga.knowledge.free_memory import return_free_memory
from teranga.knowledge.local.encoder import loaded
from teranga.knowledge.local.encoder_files import EncoderFiles
from teranga.knowledge.local.model import LocalModel
from teranga.knowledge.local.vectors import Vectors
from teranga.knowledge.profile_file import EXAMPLE_SHOP
from teranga.knowledge.shop import Shop, ShopFolder
from teranga.knowledge.taught import with_lessons

CHECK_EVERY_SECONDS = 2

log = logging.getLogger(__name__)


class Library:
    """Runs on n-grams alone while `encoder` is None or its files are not ready."""

    def __init__(
        self,
        shop_dir: Path,
        encoder: EncoderFiles | None = None,
        cache_dir: Path | None = None,
        lessons: Callable[[], Sequence[Lesson]] = list,
    ) -> None:
        self._lessons = lessons
        self.shop_dir = shop_dir
        self._folder = ShopFolder(shop_dir, cache_dir)
        self._encoder_files = encoder
        self._vectors_path = cache_dir / "vectors.npz" if cache_dir else None
        self._vectors = Vectors(None)
        self._refreshing = threading.Lock()
        self._checked_at = time.monotonic()
        self._model = self._built(None)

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

    def refresh(self) -> None:
        if not self._refreshing.acquire(blocking=False):
            return
        try:
            model = self._built(self._model)
            if model is not self._model:
                self._model = model
                return_free_memory()  # left by the old index, or by an encoder loaded late
        except Exception:
            log.exception("the shop's files could not be indexed")
        finally:
            self._checked_at = time.monotonic()
            self._refreshing.release()

    def _built(self, previous: LocalModel | None) -> LocalModel:
        if self._vectors.encoder is None and self._encoder_files and self._encoder_files.ready:
            self._vectors, previous = (
                Vectors(loaded(self._encoder_files), self._vectors_path),
                None,
            )
        shop = with_lessons(self._folder.read(), self._lessons())
        if previous and previous.shop == shop:
            return previous
        if previous and _indexed(previous.shop) == _indexed(shop):
            model = copy(previous)  # a new order or a new sentence needs no new index
            model.shop = shop
            return model
        model = LocalModel(shop, self._vectors)
        self._vectors.save()
        log.info("indexed", extra={"passages": len(shop.passages), "encoder": model.has_encoder})
        return model


def _indexed(shop: Shop) -> tuple[object, ...]:
    return shop.passages, shop.examples, shop.mistakes
