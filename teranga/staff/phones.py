"""Which address is which agent's. SMS is nobody's, since its sender is easy to forge."""

from collections.abc import Mapping

from sqlalchemy import Connection

from teranga.adapters.base import Adapter
from teranga.domain.messages import Address
from teranga.domain.phones import canonical_phone
from teranga.store import accounts, staff_messages
from teranga.store.accounts import Account

CHANNELS = frozenset({"whatsapp", "twilio", "telegram"})


def owner_of(connection: Connection, address: Address) -> Account | None:
    return next((found for found in accounts.listed(connection) if _is_hers(address, found)), None)


def address_of(
    connection: Connection, account: Account, adapters: Mapping[str, Adapter]
) -> Address | None:
    """Where she last wrote from, or else her WhatsApp, or else her Telegram."""
    addresses = []
    if heard := staff_messages.latest(connection, account.name, kind="heard"):
        addresses.append(Address(heard.channel or "", heard.phone or ""))
    if account.whatsapp:
        addresses.append(Address("whatsapp", account.whatsapp.removeprefix("+")))
    if account.telegram:
        addresses.append(Address("telegram", account.telegram))
    if account.whatsapp:  # last, as a shop may have Twilio for SMS alone
        addresses.append(Address("twilio", f"whatsapp:{account.whatsapp}"))
    return next((a for a in addresses if a.channel in adapters and _is_hers(a, account)), None)


def _is_hers(address: Address, account: Account) -> bool:
    match address.channel, address.customer.partition("whatsapp:"):
        case "telegram", _:
            return address.customer == account.telegram
        case ("whatsapp", (number, "", "")) | ("twilio", ("", "whatsapp:", number)):
            typed = "+" + number.removeprefix("+")
            return account.whatsapp is not None and canonical_phone(typed) == account.whatsapp
    return False
