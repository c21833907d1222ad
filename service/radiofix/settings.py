"""The service's settings. Each is an option of `radiofix serve` and a RADIOFIX_* variable."""

import ipaddress
from typing import Any, Self

from pydantic import DirectoryPath, Field, PositiveInt, SecretStr, ValidationError
from pydantic_settings import BaseSettings, SettingsConfigDict

from radiofix.errors import RadiofixError


class SettingsError(RadiofixError):
    """The service was asked to run in a way that it cannot, or that is not safe."""


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="RADIOFIX_", env_ignore_empty=True, frozen=True)

    models: DirectoryPath | None = None
    default_model: str | None = None
    host: str = "127.0.0.1"
    port: int = Field(8000, ge=0, le=65535)
    workers: PositiveInt = 1
    api_key: SecretStr | None = None
    allow_unauthenticated: bool = False
    max_body_mb: PositiveInt = 16
    max_batch: PositiveInt = 4096
    max_queue: PositiveInt = 512
    log_rate: int = Field(20, ge=0)

    @classmethod
    def read(cls, **options: Any) -> Self:
        """The environment's settings, overridden by the options that are not None."""
        try:
            settings = cls(**{name: value for name, value in options.items() if value is not None})
        except ValidationError as error:
            first = error.errors()[0]
            name = str(first["loc"][0])
            raise SettingsError(
                f"--{name.replace('_', '-')} (RADIOFIX_{name.upper()}): {first['msg']}"
            ) from None
        if settings.api_key and not settings.bearer_token:
            raise SettingsError("RADIOFIX_API_KEY is blank; give it a value or unset it")
        if not (settings.api_key or settings.allow_unauthenticated or _is_loopback(settings.host)):
            raise SettingsError(
                f"serving on {settings.host!r} would let the network in without a key; set "
                "RADIOFIX_API_KEY, or pass --allow-unauthenticated if something else guards it"
            )
        return settings

    @property
    def bearer_token(self) -> bytes | None:
        """The key, less the newline that a file of secrets leaves and a header cannot carry."""
        return self.api_key.get_secret_value().strip().encode() if self.api_key else None

    @property
    def max_body_bytes(self) -> int:
        return self.max_body_mb * 2**20


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
