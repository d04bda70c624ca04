"""Each payment provider's settings. A provider is on when any is given, and then needs them all."""

from pydantic import BaseModel, Field

from config.channels import Token, Url


class WaveSettings(BaseModel):
    api_key: Token = Field(
        repr=False, description="A key for the Checkout API, with no request signing."
    )
    webhook_secret: Token = Field(
        repr=False, description="The webhook's secret, from Wave's portal."
    )
    api_url: Url = Field("https://api.wave.com", description="The provider's address.")


class PayDunyaSettings(BaseModel):
    master_key: Token = Field(repr=False, description="The application's master key.")
    private_key: Token = Field(
        repr=False, description="One that starts with `test_` uses the sandbox."
    )
    token: Token = Field(repr=False, description="The application's token.")
    api_url: Url = Field("https://app.paydunya.com", description="The provider's address.")
