"""Where the adviser's model is, from the config or else the environment."""

import os
import re
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from sixmax_actors.support.urls import require_encrypted
from sixmax_schemas.config import AdviserConfig
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.requests import PolicySpec

URL_VARIABLE = "OPENAI_BASE_URL"
MODEL_VARIABLE = "SIXMAX_ADVISER_MODEL"


def adviser_settings(
    config: AdviserConfig, specs: Iterable[PolicySpec] = (), environ: Mapping[str, str] = os.environ
) -> AdviserConfig | None:
    """The config with its address and model filled in. None without them, unless a policy needs them."""
    base_url = config.base_url or _variable(environ, URL_VARIABLE)
    model = config.model or _variable(environ, MODEL_VARIABLE)
    if not (base_url and model):
        if any(spec.name == "adviser" for spec in specs):
            missing = [
                name for name, value in ((URL_VARIABLE, base_url), (MODEL_VARIABLE, model)) if not value
            ]
            raise SixmaxError(
                f"the adviser has no default model or host: set {' and '.join(missing)}, "
                "or for `play` base_url and model under [adviser]"
            )
        return None
    what = "adviser.base_url" if config.base_url else URL_VARIABLE
    if not re.fullmatch(r"https?://[^\s@?#]+", base_url):
        raise SixmaxError(f"{what} must look like https://host/v1, with no key in it")
    settings = replace(config, base_url=base_url.rstrip("/").removesuffix("/chat/completions"), model=model)
    # With no key to protect, a model on the owner's own network may speak plain HTTP.
    if adviser_key(settings, environ):
        require_encrypted(base_url, what)
    return settings


def adviser_key(settings: AdviserConfig | None, environ: Mapping[str, str] = os.environ) -> str | None:
    if settings is None:
        return None
    key = _variable(environ, settings.key_env)
    if not re.fullmatch(r"[!-~]*", key):
        raise SixmaxError(f"{settings.key_env} holds a space or a character that no key has: copy it again")
    return key or None


def _variable(environ: Mapping[str, str], name: str) -> str:
    return environ.get(name, "").strip().strip("\"'")
