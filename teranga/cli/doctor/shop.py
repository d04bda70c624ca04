"""Checks the shop's files, and that someone can answer its tickets."""

from collections.abc import Iterator

from teranga.app.parts import Parts
from teranga.cli.doctor.findings import Finding, fault, ok, warning
from teranga.cli.doctor.storage import current_database
from teranga.knowledge.profile_file import EXAMPLE_SHOP
from teranga.knowledge.shop import ShopFolder
from teranga.staff.accounts import Accounts


def files(parts: Parts) -> Iterator[Finding]:
    if parts.settings.postgres_url and not (parts.settings.shop_dir or current_database(parts)):
        yield warning("its files are in the database", "Mend the database first.")
        return
    shop = ShopFolder(parts.shop_dir).read()
    for name, cause in shop.problems.items():
        yield fault(f"{name} cannot be read: {cause}", "Mend or remove it: no restart is needed.")
    invented = {passage.text for passage in ShopFolder(EXAMPLE_SHOP).read().passages}
    left = sorted({passage.source for passage in shop.passages if passage.text in invented})
    if parts.shop_dir == EXAMPLE_SHOP:
        remedy = "Run `teranga init`, or set TERANGA_SHOP_DIR."
        yield warning("this is the example shop, whose prices are invented", remedy)
    elif left:
        says = f"the example's invented facts are still in {', '.join(left)}"
        yield warning(says, "Replace them with the shop's own before customers write.")
    elif not shop.passages:
        yield warning("it has no knowledge", f"Put its files in {parts.shop_dir / 'knowledge'}.")
    else:
        yield ok(f"{len(shop.passages)} passages, {len(shop.orders or [])} orders")


def staff(parts: Parts) -> Iterator[Finding]:
    if database := current_database(parts):
        accounts = Accounts(database).listed()
        if any(account.whatsapp or account.telegram for account in accounts):
            yield ok(", ".join(account.name for account in accounts))
        elif accounts:
            yield warning(
                "no account has a phone, so nobody is alerted of a ticket",
                "Run `teranga agents set NAME --whatsapp NUMBER`, or `--telegram CHAT`.",
            )
        else:
            yield warning("there is no account yet", "Run `teranga agents add NAME`.")
