"""Each channel's settings. A channel is on when any is given, and then needs them all."""

from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

Url = Annotated[str, StringConstraints(pattern=r"^https?://[^\s/]+\S*$")]
# What goes into a header or a path: a stray space or accent would fail at every send.
Token = Annotated[str, StringConstraints(pattern=r"^[!-~]+$")]


class MetaSettings(BaseModel):
    app_secret: str = Field(repr=False, description="The Meta app's secret, which signs webhooks.")
    verify_token: str = Field(repr=False, description="Any phrase, also typed into Meta's form.")
    access_token: Token


class WhatsAppSettings(MetaSettings):
    access_token: Token = Field(repr=False, description="A system user's permanent token.")
    phone_number_id: Token = Field(description="The id of the shop's number, not the number.")
    template: Token | None = Field(None, description="An approved template that invites a reply.")
    template_language: Token = Field("fr", description="That template's language code.")
    api_url: Url = Field("https://graph.facebook.com", description="The provider's address.")


class MessengerSettings(MetaSettings):
    access_token: Token = Field(repr=False, description="The Page's token.")
    page_id: Token = Field(description="The Page's id.")
    api_url: Url = Field("https://graph.facebook.com", description="The provider's address.")


class InstagramSettings(MetaSettings):
    access_token: Token = Field(repr=False, description="The account's token.")
    account_id: Token = Field(description="The professional account's id, not its name.")
    api_url: Url = Field("https://graph.instagram.com", description="The provider's address.")


class TwilioSettings(BaseModel):
    account_sid: Token = Field(description="Starts with AC.")
    auth_token: Token = Field(repr=False, description="Also signs webhooks.")
    from_number: Token = Field(description="The shop's number, with its `+`.")
    template: Token | None = Field(None, description="The content SID of a WhatsApp template.")
    api_url: Url = Field("https://api.twilio.com", description="The provider's address.")


class AfricasTalkingSettings(BaseModel):
    username: Token = Field(description="The app's username, or `sandbox`.")
    api_key: Token = Field(repr=False, description="The app's key.")
    webhook_secret: Token = Field(repr=False, description="The last part of the callback's path.")
    shortcode: str | None = Field(None, description="The shop's short code or sender id.")
    api_url: Url | None = Field(None, description="The provider's address.")


class TelegramSettings(BaseModel):
    bot_token: Token = Field(repr=False, description="From BotFather.")
    webhook_secret: Token | None = Field(None, repr=False, description="With none, Teranga polls.")
    api_url: Url = Field("https://api.telegram.org", description="The provider's address.")
