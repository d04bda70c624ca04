"""Wires the settings to the parts that every command shares. Each is built when first used."""

import secrets
from functools import cached_property
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock
from redis import Redis

from config.settings import SettingError, Settings, load_settings
from teranga.adapters.base import Adapter
from teranga.app.channels import build_adapters, build_providers
from teranga.app.owner_only import close_data_folder, close_database
from teranga.app.processes.embedded_redis import embedded_url
from teranga.app.retirement import Retirement
from teranga.care.shop_sync import ShopSync
from teranga.knowledge.profile_file import EXAMPLE_SHOP, ProfileFile
from teranga.knowledge.watched import write_whole
from teranga.review.approvals import Approvals
from teranga.review.learning import Learning
from teranga.review.queue import ReviewQueue
from teranga.sales.book import OrderBook
from teranga.sales.checkouts import Checkouts
from teranga.store.database import Database, SqliteDatabase
from teranga.store.events import TELLS_OF_MESSAGES
from teranga.store.mailbox import Mailboxes
from teranga.store.migrations import migrate
from teranga.store.redis_client import connect

if TYPE_CHECKING:
    from teranga.adapters.shop_api import ShopApi
    from teranga.care.uploads import Uploads
    from teranga.knowledge.shop import ShopFolder
    from teranga.sales.editing import Editor


class Parts:
    def __init__(self, settings: Settings | None = None, *, serving: bool = False) -> None:
        self.settings = settings or load_settings()
        self.serving = serving

    @cached_property
    def shop_dir(self) -> Path:
        """The folder to read. On PostgreSQL, all who serve read their copy of the database's."""
        own = self.settings.shop_dir
        if self.settings.postgres_url and (self.serving or not own):
            self.shop_sync.mirror()
            return self.shop_sync.copy
        if own or self.restored_shop.is_dir():
            return own or self.restored_shop
        # Through a link, so that her first upload gives every running process her own shop.
        return self._link_shop(EXAMPLE_SHOP) if self.serving else EXAMPLE_SHOP

    def _link_shop(self, folder: Path) -> Path:
        link, draft = self.data_dir / "shop_link", self.data_dir / f".link-{secrets.token_hex(6)}"
        draft.symlink_to(folder)
        return draft.replace(link)

    def _adopt_shop(self) -> None:
        self.restored_shop.mkdir(exist_ok=True)
        self._link_shop(self.restored_shop)

    @property
    def settles(self) -> bool:
        """Whether to wait for an edited file to settle. A copy's files are written whole."""
        return self.serving and not self.settings.postgres_url

    def has_shop(self) -> bool:
        """Whether a shop was named, restored or published."""
        if self.settings.shop_dir:
            return True
        if self.settings.postgres_url:
            return self.shop_sync.is_published()
        return self.restored_shop.is_dir()

    @property
    def restored_shop(self) -> Path:
        """Where a restore or the console puts the shop's files on SQLite, if no folder is set."""
        return self.settings.data_dir.resolve() / "restored_shop"

    @cached_property
    def shop_sync(self) -> ShopSync:
        """This host's part in sharing the shop's files, on PostgreSQL."""
        own = self.settings.shop_dir
        copy, example = self.data_dir / "published_shop", not (own or self.settings.has_provider)
        return ShopSync(self.database, copy, own, or_example=example)

    @cached_property
    def data_dir(self) -> Path:
        folder = self.settings.data_dir.resolve()
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise SettingError(f"TERANGA_DATA_DIR cannot be used: {error.strerror}") from None
        close_data_folder(folder)
        return folder

    @property
    def cache_dir(self) -> Path:
        return self.data_dir / "cache"

    @cached_property
    def redis_url(self) -> str:
        return self.settings.redis_url or embedded_url(self.data_dir)

    @cached_property
    def redis(self) -> Redis:
        try:
            return connect(self.redis_url)
        except ValueError:
            raise SettingError("REDIS_URL is not a valid address") from None

    @cached_property
    def mailboxes(self) -> Mailboxes:
        return Mailboxes(self.redis)

    @cached_property
    def database(self) -> Database:
        database = self.open_database()
        migrate(database)
        if self.settings.webhook_url and "message" in self.settings.webhook_kinds:
            database.engine.update_execution_options(**{TELLS_OF_MESSAGES: True})
        return database

    def open_database(self) -> Database:
        """As it is, at whatever version."""
        url = self.settings.postgres_url
        return _open_postgres(url) if url else self._open_sqlite()

    @property
    def sqlite_path(self) -> Path:
        url = self.settings.database_url
        return Path(url.removeprefix("sqlite:///")) if url else self.data_dir / "teranga.db"

    def _open_sqlite(self) -> Database:
        path = self.sqlite_path
        if not path.parent.is_dir():
            raise SettingError("DATABASE_URL names a folder that does not exist")
        Retirement(path).refuse()
        close_database(path)
        return SqliteDatabase(path)

    @cached_property
    def profile_file(self) -> ProfileFile:
        return ProfileFile(self.shop_dir, self.cache_dir, settles=self.settles)

    @cached_property
    def shop_folder(self) -> "ShopFolder":
        """The shop's files with no model, for the console."""
        from teranga.knowledge.shop import ShopFolder

        return ShopFolder(self.shop_dir)

    @cached_property
    def uploads(self) -> "Uploads":
        from teranga.care.uploads import Uploads

        shared = self.shop_sync if self.settings.postgres_url else None
        adopt = (
            self._adopt_shop if self.shop_dir.is_symlink() and not self.settings.shop_dir else None
        )
        return Uploads(self.database, self.shop_dir, self.profile_file.current, shared, adopt)

    @cached_property
    def queue(self) -> ReviewQueue:
        return ReviewQueue(self.database, self.mailboxes, self.profile_file.current, self.adapters)

    @cached_property
    def approvals(self) -> Approvals:
        return Approvals(self.database, self.mailboxes, self.profile_file.current)

    @cached_property
    def order_book(self) -> OrderBook:
        return OrderBook(self.database, self.mailboxes, self.profile_file.current, self.adapters)

    @cached_property
    def checkouts(self) -> Checkouts:
        settings = self.settings
        providers = {provider.name: provider for provider in build_providers(settings)}
        local = f"http://127.0.0.1:{settings.port}"
        return Checkouts(self.order_book, providers, settings.public_url, local)

    @cached_property
    def editor(self) -> "Editor":
        from teranga.sales.editing import Editor

        return Editor(self.database, self.mailboxes.redis, self.shop_folder.read)

    @cached_property
    def learning(self) -> Learning:
        return Learning(self.database)

    @cached_property
    def adapters(self) -> dict[str, Adapter]:
        return {adapter.name: adapter for adapter in build_adapters(self.settings)}

    @cached_property
    def shop_api(self) -> "ShopApi":
        from teranga.adapters.shop_api import ShopApi

        return ShopApi(self.settings.shop_token)

    @cached_property
    def api_token(self) -> str:
        return self.settings.api_token or self._generated("api_token")

    @cached_property
    def secret_key(self) -> str:
        return self.settings.secret_key or self._generated("secret_key")

    def _generated(self, name: str) -> str:
        path = self.data_dir / name
        with FileLock(self.data_dir / "secrets.lock"):
            if not path.exists():
                write_whole(path, secrets.token_urlsafe(32).encode())
        return path.read_text().strip()


def _open_postgres(url: str) -> Database:
    if not (find_spec("psycopg") and find_spec("langgraph.checkpoint.postgres")):
        raise SettingError("DATABASE_URL names PostgreSQL: install the extra, teranga[postgres]")
    from teranga.store.postgres import PostgresDatabase

    try:
        return PostgresDatabase(url)
    except ValueError:
        raise SettingError("DATABASE_URL is not a valid address") from None
