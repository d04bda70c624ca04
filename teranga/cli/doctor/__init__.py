"""`teranga doctor`: each check gives findings, and each fault comes with its remedy."""

from collections.abc import Callable, Iterator

from config.settings import SettingError, load_settings
from teranga.app.errors import explain
from teranga.app.parts import Parts
from teranga.cli.doctor import channels, model, payments, settings, shop, storage
from teranga.cli.doctor.findings import Finding, fault

_CHECKS: dict[str, Callable[[Parts], Iterator[Finding]]] = {
    "Disk": storage.disk,
    "Redis": storage.redis,
    "Database": storage.database,
    "Workers": storage.workers,
    "Shop": shop.files,
    "Staff": shop.staff,
    "Model": model.model,
    "Encoder": model.encoder,
    "Channels": channels.credentials,
    "Payments": payments.keys,
    "Address": channels.public_address,
}


def examine() -> Iterator[tuple[str, Finding]]:
    """Each finding with its subject, as soon as it is known."""
    yield from (("Settings", finding) for finding in settings.names())
    try:
        parts = Parts(load_settings())
    except SettingError as error:
        remedy = "Mend it in .env or the environment, and run this again for the other checks."
        yield from (("Settings", fault(line, remedy)) for line in error.lines)
        return
    yield from (("Settings", finding) for finding in settings.values(parts))
    for subject, check in _CHECKS.items():
        try:
            yield from ((subject, finding) for finding in check(parts))
        except Exception as error:  # noqa: BLE001 - the other checks are still worth making
            # An unknown error's own message may quote an address with its password.
            cause, _ = explain(error) or (f"it cannot be checked ({type(error).__name__})", 0)
            yield subject, fault(cause, "Mend that, and the faults above, then run this again.")
