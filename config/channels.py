"""Each channel's settings. A channel is on when any is given, and then needs them all."""

from typing import Annotated

from pydantic import BaseModel, Field, StringConstraints

Url = Annotated[str, StringConstraints(pattern=r"^https?://[^\s/]+\S*$")]
# What goes into a header or a path: a stray space or accent would fail at every send.
Token = Annotated[str, StringConstraints(pattern=r"^[!-~]+$")]


class WhatsAppSettings(BaseModel):
    app_secret: str = Field(repr=False, description="The Meta app's secret, which signs webhooks.")
    verify_token: str = Field(repr=False, description="Any phrase, also typed into Meta's form.")
    access_token: Token = Field(repr=False, description="A system user's permanent token.")
    phone_number_id: Token = Field(description="The id of the shop's number, not the number.")
    api_url: Url = Field("https://graph.facebook.com", description="The provider's address.")
