"""Every setting, with its default and its meaning."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, DirectoryPath, Field, StringConstraints, ValidationError
from pydantic.fields import FieldInfo
from pydantic_settings import BaseSettings, SettingsConfigDict, SettingsError
from rapidfuzz.distance import OSA

from config.channels import (
    AfricasTalkingSettings,
    InstagramSettings,
    MessengerSettings,
    TelegramSettings,
    Token,
    TwilioSettings,
    Url,
    WhatsAppSettings,
)
from config.payments import PayDunyaSettings, WaveSettings

PREFIX = "TERANGA_"
DEFAULT_MODEL, DEFAULT_TRANSCRIBER = "openai:gpt-6-luna", "openai:gpt-transcribe"
# OpenAI's client wants a key, even for a server of one's own that needs none.
NO_KEY = "none"
_WEBHOOK_SECRET = r"(whsec_)?([A-Za-z0-9+/]{4}){8,}([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?"  # noqa: S105
_SHAPES = {
    "REDIS_URL": "must start with redis://, rediss:// or unix://",
    "DATABASE_URL": "must look like postgresql://user:password@host/name or sqlite:///file",
    "TERANGA_TRANSCRIBER": "must be off, openai:MODEL or whisper:MODEL",
    "TERANGA_APPROVE": "may list only refund, change_order, escalate and reply",
    "TERANGA_WEBHOOK_EVENTS": "may list only ticket, approval, order and message",
    "TERANGA_MODEL": f"must be local or provider:model, such as {DEFAULT_MODEL}",
}


class SettingError(Exception):
    """One line that names the setting, and never its value."""

    def __init__(self, line: str, *others: str) -> None:
        super().__init__(line)
        self.lines = (line, *others)


def _shaped(pattern: str) -> StringConstraints:
    return StringConstraints(pattern=pattern)


class Settings(BaseSettings):
    model_config = SettingsConfigDict(
        env_prefix=PREFIX,
        env_nested_delimiter="__",
        env_ignore_empty=True,
        str_strip_whitespace=True,
        allow_inf_nan=False,
        extra="ignore",
    )

    port: int = Field(8000, ge=1, le=65535, validation_alias="PORT", description="The web port.")
    host: str = Field("127.0.0.1", description="The address that the web process listens on.")
    public_url: Url | None = Field(None, description="The address that providers call.")
    data_dir: Path = Field(Path("data"), description="SQLite, the embedded Redis, and secrets.")
    shop_dir: DirectoryPath | None = Field(
        None, description="The shop folder; else the published or restored one, or the example."
    )
    redis_url: Annotated[str, _shaped(r"^(rediss?|unix)://\S*$")] | None = Field(
        None, validation_alias="REDIS_URL", repr=False, description="Else the embedded Redis."
    )
    database_url: Annotated[str, _shaped(r"^(sqlite:///.+|postgres(ql)?://.*)$")] | None = Field(
        None,
        validation_alias="DATABASE_URL",
        repr=False,
        description="`postgresql://…`, for several hosts; else SQLite in the data folder.",
    )
    allow_data_loss: bool = Field(
        default=False, description="Lets a trial start on a Redis or a disk that forgets."
    )
    api_token: Token | None = Field(
        None, repr=False, description="The bearer token for `/v1`; else generated."
    )
    secret_key: str | None = Field(
        None, repr=False, description="Signs cookies and visitors' tokens; else generated."
    )

    model: Annotated[str, _shaped(r"^(local|\w+:\S+)$")] | None = Field(
        None,
        description=f"`local` or `provider:model`; `{DEFAULT_MODEL}` if `OPENAI_API_KEY` is set.",
    )
    model_timeout: float = Field(10, gt=0, le=55, description="Seconds allowed to a model call.")
    structured_output: Literal["json_schema", "function_calling"] | None = Field(
        None, description="`json_schema` or `function_calling`; else whichever the server takes."
    )
    encoder: Literal["auto", "off"] | DirectoryPath = Field(
        "auto", description="`auto` downloads the encoder, `off` does without; or its folder."
    )

    approve: Annotated[str, _shaped(r"^((refund|change_order|escalate|reply) *,? *)*$")] = Field(
        "", description="`escalate`, `reply` or both wait for a person, as actions always do."
    )
    webhook_url: Url | None = Field(None, repr=False, description="Is sent the events.")
    webhook_events: Annotated[str, _shaped(r"^((ticket|approval|order|message) *,? *)*$")] = Field(
        "ticket,approval,order", description="The kinds of event that are sent; also `message`."
    )
    webhook_secret: str | None = Field(
        None, repr=False, description="Signs those webhooks: `whsec_` and base64."
    )
    input_price: float = Field(0.1, ge=0, description="US dollars for a million input tokens.")
    output_price: float = Field(0.5, ge=0, description="US dollars for a million output tokens.")
    daily_model_budget: float | None = Field(
        None, ge=0, description="US dollars a day, past which the local model answers; else no cap."
    )
    tools: str = Field(
        "", description="The shop's own LangChain tools: `module:name`, separated by commas."
    )
    graph: str = Field("", description="A routing graph of your own: `module:factory`.")
    retriever: str = Field("", description="A LangChain retriever or a function: `module:name`.")
    shop_token: Token | None = Field(
        None, repr=False, description="Sent as a bearer token to the shop's endpoints."
    )

    retention_days: int | None = Field(
        None, ge=1, le=36_500, description="Older messages are erased; else they are kept."
    )
    log_level: Literal["DEBUG", "INFO", "WARNING", "ERROR", "CRITICAL"] = Field(
        "INFO", description="How much is logged."
    )

    workers: int = Field(1, ge=1, le=64, description="Worker processes that `teranga up` runs.")
    slots: int = Field(32, ge=1, le=512, description="Conversations that a worker holds at once.")
    burst_seconds: float = Field(
        2, ge=0, le=300, description="Quiet time before a turn; 0 for none."
    )
    customer_messages_per_minute: int = Field(
        30,
        ge=0,
        le=1_000_000,
        description="Past it the bot stops and a person is told; 0 for no limit.",
    )

    sms_parts: int = Field(
        4, ge=1, le=10, description="The most SMS parts that a bot reply may cost."
    )
    chat_messages_per_minute: int = Field(
        20, ge=0, description="From one address on the web chat; 0 for no limit."
    )
    transcriber: Annotated[str, _shaped(r"^(off|(openai|whisper):\S+)$")] | None = Field(
        None,
        description=f"`openai:MODEL`, `whisper:MODEL`, `off`; `{DEFAULT_TRANSCRIBER}` with a key.",
    )

    channels: str = Field(
        "", description="Adapters of your own: `module:name`, separated by commas."
    )
    whatsapp: WhatsAppSettings | None = None
    messenger: MessengerSettings | None = None
    instagram: InstagramSettings | None = None
    twilio: TwilioSettings | None = None
    africastalking: AfricasTalkingSettings | None = None
    telegram: TelegramSettings | None = None
    wave: WaveSettings | None = None
    paydunya: PayDunyaSettings | None = None

    @property
    def postgres_url(self) -> str | None:
        url = self.database_url
        return url if url and url.startswith("postgres") else None

    @property
    def webhook_kinds(self) -> list[str]:
        return self.webhook_events.replace(",", " ").split()

    @property
    def model_name(self) -> str:
        return self.model or (DEFAULT_MODEL if os.environ.get("OPENAI_API_KEY") else "local")

    @property
    def transcriber_name(self) -> str:
        # A server that needs no key may well be deaf.
        has_key = os.environ.get("OPENAI_API_KEY", "") not in {"", NO_KEY}
        hosted = has_key and self.model != "local"
        return self.transcriber or (DEFAULT_TRANSCRIBER if hosted else "off")

    @property
    def has_provider(self) -> bool:
        """Whether a channel is on that real customers may write to."""
        metas = self.whatsapp or self.messenger or self.instagram
        return any([metas, self.twilio, self.africastalking, self.telegram, self.channels])


def load_settings() -> Settings:
    """Read the environment, into which the command line has already loaded `.env`."""
    try:
        settings = Settings()
    except ValidationError as error:
        raise SettingError(*dict.fromkeys(map(_described, error.errors()))) from None
    except SettingsError as error:
        raise SettingError(f"a {PREFIX} setting is wrong: {error}") from None
    reachable = os.environ.get("OPENAI_API_KEY") or os.environ.get("OPENAI_BASE_URL")
    if settings.model_name.startswith("openai:") and not reachable:
        raise SettingError("OPENAI_API_KEY is missing, and TERANGA_MODEL asks for OpenAI")
    if settings.webhook_url and not re.fullmatch(_WEBHOOK_SECRET, settings.webhook_secret or ""):
        raise SettingError(f"{PREFIX}WEBHOOK_SECRET must be whsec_ and 24 or more bytes in base64")
    return settings


def setting_fields(model: type[BaseModel] = Settings, prefix: str = PREFIX) -> dict[str, FieldInfo]:
    """By the name that each has in the environment."""
    fields: dict[str, FieldInfo] = {}
    for name, field in model.model_fields.items():
        kinds = (*get_args(field.annotation), field.annotation)
        if group := next(
            (k for k in kinds if isinstance(k, type) and issubclass(k, BaseModel)), None
        ):
            fields |= setting_fields(group, f"{prefix}{name.upper()}__")
        else:
            fields[str(field.validation_alias or prefix + name.upper())] = field
    return fields


def known_names() -> list[str]:
    return [*setting_fields(), "OPENAI_API_KEY", "OPENAI_BASE_URL"]


def slips() -> Iterator[tuple[str, str]]:
    """Each name in the environment that is a typing slip away from a setting, and that setting.

    Other unknown names pass: a newer release, or another program, may have set them.
    """
    known = known_names()
    for typed, value in sorted(os.environ.items()):
        name = typed.upper()
        # Kubernetes and Docker announce a service named teranga in such variables.
        if name in known or not value or value.startswith("tcp://"):
            continue
        meant = min(known, key=lambda other: OSA.distance(name, other))
        if name.removeprefix(PREFIX) in known:
            meant, is_slip = name.removeprefix(PREFIX), name.removeprefix(PREFIX) not in os.environ
        elif meant.startswith(PREFIX):
            is_slip = OSA.distance(name, meant) <= 2
        else:
            is_slip = "_" in meant and meant not in os.environ and OSA.distance(name, meant) == 1
        if is_slip:
            yield typed, meant


def _described(error: Any) -> str:
    first, *nested = map(str, error["loc"])
    if first == "encoder":
        return f"{PREFIX}ENCODER must be auto, off, or a folder that exists"
    name = first if first.isupper() else PREFIX + "__".join([first, *nested]).upper()
    if error["type"] == "missing":
        return f"{name} is missing: a channel or a provider needs all of its settings, or none"
    if error["type"] == "string_pattern_mismatch":
        plain = (
            "must start with http:// or https://"
            if name.endswith("URL")
            else "must be ASCII, with no space"
        )
        return f"{name} {_SHAPES.get(name, plain)}"
    return f"{name} is wrong: {error['msg'].removeprefix('Value error, ')}"
