"""Wires the settings to the channels and the payment providers that are on."""

from collections.abc import Iterator

from config.settings import SettingError, Settings
from teranga.adapters.base import Adapter
from teranga.adapters.payments.provider import Provider
from teranga.app.plugins import imported


def build_adapters(settings: Settings) -> Iterator[Adapter]:
    if settings.whatsapp:
        from teranga.adapters.whatsapp import WhatsApp

        yield WhatsApp(**settings.whatsapp.model_dump())
    if settings.messenger:
        from teranga.adapters.messenger import Messenger

        yield Messenger(**settings.messenger.model_dump())
    if settings.instagram:
        from teranga.adapters.messenger import Instagram

        yield Instagram(**settings.instagram.model_dump(), public_url=settings.public_url)
    if settings.twilio:
        from teranga.adapters.twilio import Twilio

        yield Twilio(
            **settings.twilio.model_dump(),
            public_url=settings.public_url,
            sms_parts=settings.sms_parts,
        )
    if settings.africastalking:
        from teranga.adapters.africastalking import AfricasTalking

        yield AfricasTalking(**settings.africastalking.model_dump(), sms_parts=settings.sms_parts)
    if settings.telegram:
        from teranga.adapters.telegram import Telegram

        yield Telegram(**settings.telegram.model_dump())
    for named in imported("TERANGA_CHANNELS", settings.channels, settings.shop_dir):
        adapter = named() if callable(named) else named
        if not isinstance(adapter, Adapter):
            raise SettingError("TERANGA_CHANNELS names something that is not an Adapter")
        yield adapter


def build_providers(settings: Settings) -> Iterator[Provider]:
    if settings.wave:
        from teranga.adapters.payments.wave import Wave

        yield Wave(**settings.wave.model_dump())
    if settings.paydunya:
        from teranga.adapters.payments.paydunya import PayDunya

        yield PayDunya(**settings.paydunya.model_dump())
