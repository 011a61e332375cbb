"""Where the adviser's model is, from the config or else the environment."""

import os
import re
from collections.abc import Iterable, Mapping

from msgspec.structs import replace

from sixmax_actors.support.secrets import OPENAI_KEY_VARIABLE, read_variable
from sixmax_actors.support.urls import require_encrypted
from sixmax_schemas.config import AdviserConfig
from sixmax_schemas.errors import SixmaxError
from sixmax_schemas.requests import PolicySpec

URL_VARIABLE = "OPENAI_BASE_URL"
MODEL_VARIABLE = "SIXMAX_ADVISER_MODEL"
EFFORT_VARIABLE = "SIXMAX_ADVISER_EFFORT"
_OPENAI_URL = re.compile(r"https://([a-z]+\.)?api\.openai\.com(:443)?(/.*)?", re.IGNORECASE)


def adviser_settings(
    config: AdviserConfig, specs: Iterable[PolicySpec] = (), environ: Mapping[str, str] = os.environ
) -> AdviserConfig | None:
    """The config with its address and model filled in. None without them, unless a policy needs them."""
    base_url = config.base_url or read_variable(environ, URL_VARIABLE)
    model = config.model or read_variable(environ, MODEL_VARIABLE)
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
    effort = config.reasoning_effort or read_variable(environ, EFFORT_VARIABLE) or None
    settings = replace(config, base_url=_bare(base_url), model=model, reasoning_effort=effort)
    # With no key to protect, a model on the owner's own network may speak plain HTTP.
    if adviser_key(settings, environ):
        require_encrypted(base_url, what)
    return settings


def adviser_key(settings: AdviserConfig | None, environ: Mapping[str, str] = os.environ) -> str | None:
    """A shell's OPENAI_API_KEY was not set for whatever server a config names, so it is not sent there."""
    if settings is None:
        return None
    url = _bare(settings.base_url or "")
    if not (
        settings.key_env or _OPENAI_URL.fullmatch(url) or url == _bare(read_variable(environ, URL_VARIABLE))
    ):
        return None
    variable = settings.key_env or OPENAI_KEY_VARIABLE
    key = read_variable(environ, variable)
    if not re.fullmatch(r"[!-~]*", key):
        raise SixmaxError(f"{variable} holds a space or a character that no key has: copy it again")
    return key or None


def _bare(url: str) -> str:
    return url.rstrip("/").removesuffix("/chat/completions")
