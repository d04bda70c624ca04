"""Checks each payment provider's keys. No money moves."""

from collections.abc import Iterator

from teranga.app.channels import build_providers
from teranga.app.parts import Parts
from teranga.cli.doctor.findings import Finding, fault, ok, warning
from teranga.domain.delivery import AccountError, SendError


def keys(parts: Parts) -> Iterator[Finding]:
    for provider in build_providers(parts.settings):
        name = provider.name
        try:
            provider.check_keys()
        except AccountError as error:
            remedy = f"Mend the TERANGA_{name.upper()}__ settings, then restart."
            yield fault(f"{name} refuses the shop's keys ({error})", remedy)
        except SendError as error:
            yield fault(f"{name} does not answer ({error})", "Check the network, and its API_URL.")
        else:
            yield ok(f"{name} accepts the shop's keys")
        if not (parts.settings.public_url or "").startswith("https://"):
            says = f"{name} needs an https:// address to send its notices and its payers to"
            yield warning(says, "Set TERANGA_PUBLIC_URL.")
